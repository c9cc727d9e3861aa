/* __builtin_longjmp abandons frames that have changed the callee-saved registers.  */
/* { dg-do run } */

#include "check.h"

static void *buffer[5];

APART static int same(int x) { return x; }

APART static int descend(int depth)
{
    int a = same(depth), b = same(a), c = same(b);
    if (depth == 0)
        __builtin_longjmp(buffer, 1);
    return descend(depth - 1) * a + b * c;
}

APART static int catch(int size)
{
    char *scratch = __builtin_alloca(size);
    volatile int stage = 1;
    scratch[size - 1] = 4;
    if (__builtin_setjmp(buffer))
        return stage + scratch[size - 1];
    stage = 2;
    return descend(3);
}

int main(void)
{
    int a = same(11), b = same(12), c = same(13);
    CHECK(catch(40) == 6);
    CHECK(a == 11 && b == 12 && c == 13);
    return 0;
}
