/* Constants at the edges of what lui, addi and shifts can build, against the same bits as data.  */
/* { dg-do run } */

#include "check.h"

#define VALUE(c) \
    ({ static volatile u64 stored = c; \
       CHECK(HIDE((u64)c) == stored && (stored ^ c) == 0 && stored + c == 2 * stored); })
#define REAL(T, c) ({ static volatile T stored = c; CHECK(HIDE((T)c) == stored); })

int main(void)
{
    VALUE(0), VALUE(2047), VALUE(2048), VALUE(-2048), VALUE(-2049), VALUE(4094), VALUE(4096), VALUE(0x12345800);
    VALUE(0x7ffff7ff), VALUE(0x7ffff800), VALUE(0x7fffffff), VALUE(0x80000000), VALUE(-0x80000000ll),
        VALUE(-0x80000001ll);
    VALUE(0xfffff800), VALUE(0xffffffff), VALUE(0x100000000), VALUE(0xffffffff00000000), VALUE(0x00000fffffffffff);
    VALUE(0x7fffffffffffffff), VALUE(0x8000000000000000), VALUE(0x8000000000000001), VALUE(0x5555555555555555);
    VALUE(0x8000080080000800), VALUE(0x123456789abcdef0), VALUE(0xfedcba9876543210), VALUE(0x7ffffffffffff800);
    REAL(float, 0.1f), REAL(float, -2.0f), REAL(double, 0.1), REAL(double, 0x1p-1074), REAL(long double, 0.1L);
    CHECK(HIDE('\377') == 255 && HIDE(L'\xffffffff') == -1 && sizeof 0x80000000 == 4 && sizeof 2147483648 == 8);
    return 0;
}
