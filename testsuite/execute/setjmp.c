/* longjmp restores the caller's registers and stack, and leaves volatile and unchanged locals intact.  */
/* { dg-do run } */

#include "check.h"

#include <setjmp.h>

static jmp_buf outer, inner;

APART static void descend(jmp_buf target, int depth, int value)
{
    volatile char padding[depth + 1];
    padding[depth] = 1;
    if (depth)
        descend(target, depth - 1, value);
    else
        longjmp(target, value);
    padding[0] = 0;
}

APART static int retry(int seed, double scale)
{
    volatile int attempts = 0;
    int unchanged = seed * 7;
    switch (setjmp(inner)) {
    case 0: attempts += 1; descend(inner, 3, 0);
    case 1: attempts += 10; descend(inner, 5, 2);
    case 2: attempts += 100;
    }
    return attempts + unchanged * scale;
}

int main(void)
{
    int a = HIDE(1), b = HIDE(2), c = HIDE(3);
    double d = HIDE(4.5);
    CHECK(retry(2, 1000) == 14111);
    if (setjmp(outer) == 0) {
        /* These must not take the places of the values above, though this path never uses those again.  */
        int x = HIDE(7), y = HIDE(8), z = HIDE(9);
        descend(outer, retry(0, 0) - 111 + x, y + z);
        CHECK(x + y + z == 0);
    }
    CHECK(a == 1 && b == 2 && c == 3 && d == 4.5);
    return 0;
}
