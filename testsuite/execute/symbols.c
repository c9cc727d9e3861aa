/* Aliases, weak symbols, constructors and thread-local objects.  */
/* { dg-do run } */

#include "check.h"

static int counter = 1;
extern int same_counter __attribute__((alias("counter")));

static int bump(void) { return ++counter; }
int same_bump(void) __attribute__((weak, alias("bump")));

extern int absent __attribute__((weak));
static int absent_function(void) __attribute__((weakref("nothing_has_this_name")));

int renamed(void) __asm__("by_another_name");
int renamed(void) { return 9; }
int by_another_name(void);

static int order;
__attribute__((constructor(300))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor(200))) static void first(void) { order = order * 10 + 1; }

_Thread_local int own = 5, own_zeros[3];

int main(void)
{
    same_counter = 10;
    CHECK(same_bump() == 11 && counter == 11);
    CHECK(!&absent && !absent_function);
    CHECK(by_another_name() == 9);
#ifdef __linux__
    CHECK(order == 12);
    own_zeros[HIDE(2)] += own++;
    CHECK(own == 6 && own_zeros[2] == 5);
#endif
    return 0;
}
