/* Shifts and rotations by every amount agree with repeated steps of one.  */
/* { dg-do run } */

#include "check.h"

#define SHIFTS(U, S, BITS) \
    APART static void shift_##U(U x) \
    { \
        U left = x, right = x, signed_right = x, rotated = x, top = (U)1 << (BITS - 1); \
        for (int n = 0; n < BITS; n++) { \
            CHECK((U)(x << n) == left && x >> n == right && (U)((S)x >> n) == signed_right); \
            CHECK((U)(x << n | x >> (-n & (BITS - 1))) == rotated); \
            left += left, right /= 2, signed_right = signed_right / 2 + (x & top), \
                rotated += rotated + (rotated >= top); \
        } \
    }
SHIFTS(u8, i8, 8) SHIFTS(u16, i16, 16) SHIFTS(u32, i32, 32) SHIFTS(u64, i64, 64)

#define AT(n) CHECK(x << n == x << HIDE(n) && x >> n == x >> HIDE(n) && (i64)x >> n == (i64)x >> HIDE(n))

int main(void)
{
    u64 x = HIDE(0x89abcdef87654321);
    shift_u8(0x93), shift_u16(0x8421), shift_u32(x), shift_u32(0x40000001), shift_u64(x), shift_u64(x / 2);
    AT(0), AT(1), AT(12), AT(31), AT(32), AT(33), AT(52), AT(63);
    CHECK((u32)x << 8 >> 20 == 0x654 && (i32)((u32)x << 1) >> 28 == 0 && (i32)x >> 31 == -1 && (u32)x >> 31 == 1);
    CHECK((u64)((u32)x << 4) == 0x76543210 && (u64)(u32)x << 4 == 0x876543210 && (i64)(i32)(x >> 32) == -0x76543211);
    return 0;
}
