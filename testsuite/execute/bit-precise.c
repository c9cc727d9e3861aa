/* _BitInt wraps at its own width.  */
/* { dg-do run } */
/* { dg-additional-options "-std=gnu2x" } */

#include "check.h"

APART static _BitInt(5) negate(_BitInt(5) x) { return -x; }
APART static unsigned _BitInt(40) square(unsigned _BitInt(40) x) { return x * x; }

int main(void)
{
    unsigned _BitInt(3) small = HIDE(7);
    CHECK(++small == 0 && --small == 7 && ~small == 0 && (small << 1) == 6);
    CHECK((_BitInt(5))HIDE(16) == -16 && negate(HIDE(15)) == -15);
    CHECK(square(HIDE(0x100001)) == 0x200001);
    CHECK((double)(unsigned _BitInt(33))HIDE(-1) == 8589934591.0 && (_BitInt(33))HIDE(-4e9) == -4000000000);
    unsigned _BitInt(12) result;
    CHECK(__builtin_add_overflow(HIDE(4095), 2, &result) && result == 1);
    return 0;
}
