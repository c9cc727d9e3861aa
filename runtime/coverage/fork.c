/* The compiler calls this in place of fork, so that parent and child do not both add what was counted before. */
#include "counters.h"

int fork(void);

[[gnu::visibility("hidden")]] int __gcov_fork(void)
{
    int child = fork();
    if (child == 0)
        __gcov_reset();
    return child;
}
