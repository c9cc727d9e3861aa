/* 128-bit integers: arithmetic, shifts, conversions and passing.  */
/* { dg-do run { target int128 } } */

#include "check.h"

typedef unsigned __int128 u128;
#define JOIN(high, low) ((u128)(high) << 64 | (u64)(low))

APART static u128 split_across_stack(int a, int b, int c, int d, int e, int f, int g, u128 x, u128 y)
{
    return x - y + (a + b + c + d + e + f + g);
}

int main(void)
{
    u128 ones = HIDE(JOIN(0, -1)), x = HIDE(JOIN(0x8123456789abcdef, 0xfedcba9876543210));
    CHECK(ones + 1 == JOIN(1, 0) && -ones == JOIN(-1, 1) && ones * ones == JOIN(-2, 1) && ~ones == JOIN(-1, 0));
    CHECK(x / ones * ones + x % ones == x && (__int128)-ones / 3 == -(__int128)0x5555555555555555);
    CHECK(x << HIDE(68) == JOIN(0xedcba98765432100, 0) && x >> HIDE(4) == JOIN(0x08123456789abcde, 0xffedcba987654321));
    CHECK((u128)((__int128)x >> HIDE(120)) == JOIN(-1, -127) && x >> HIDE(0) == x && x >> 64 == 0x8123456789abcdef);
    CHECK(x > ones && (__int128)x < (__int128)ones && (u128)HIDE(-1) == JOIN(-1, -1) && (int)x == 0x76543210);
    CHECK((double)(ones + 1) == 0x1p64 && (u128)HIDE(0x1p100) == JOIN(1ull << 36, 0));
    CHECK(split_across_stack(1, 2, 3, 4, 5, 6, 7, x, ones) == x - ones + 28);
    return 0;
}
