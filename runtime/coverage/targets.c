/* Finds the function that each indirect call mostly goes to. Threads may lose votes, which makes no code wrong. */
#include "counters.h"

#pragma GCC visibility push(hidden)

/* The counters of the indirect call that is being made, if any. */
struct targets *__gcov_pending_call;

/* Every function starts by calling this. */
void __gcov_enter(uint32_t function)
{
    struct targets *site = __atomic_load_n(&__gcov_pending_call, __ATOMIC_RELAXED);
    if (site) {
        __gcov_pending_call = NULL;
        vote(site, 1, function, 1);
    }
}

/* A unit names this to say that it has such counters. */
void __gcov_merge_topn([[maybe_unused]] int64_t *counters, [[maybe_unused]] unsigned count) {}
