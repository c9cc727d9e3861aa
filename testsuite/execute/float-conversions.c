/* Conversions to and from floating point, at run time and folded.  */
/* { dg-do run } */

#include "check.h"

#define CONVERTS(From, value, To, result) CHECK((To)HIDE((From)(value)) == (result) && (To)(From)(value) == (result))

#define BOTH_WAYS(T) \
    CONVERTS(T, -1.75, i8, -1), CONVERTS(T, 255.75, u8, 255), CONVERTS(T, -32768.5, i16, -32768); \
    CONVERTS(T, 65535.5, u16, 65535), CONVERTS(T, -2.5, i32, -2), CONVERTS(T, 3.5, i32, 3), CONVERTS(T, -0.5, u32, 0); \
    CONVERTS(T, 0x1.8p31, u32, 0xc0000000), CONVERTS(T, -0x1p63, i64, -0x7fffffffffffffff - 1); \
    CONVERTS(T, 0x1.8p63, u64, 0xc000000000000000), CONVERTS(T, 0.25, _Bool, 1), CONVERTS(T, -0.0, _Bool, 0); \
    CONVERTS(i8, -128, T, -128), CONVERTS(u16, 65535, T, 65535), CONVERTS(i32, -5, T, -5); \
    CONVERTS(u32, 0x80000000, T, 0x1p31), CONVERTS(i64, -(1ll << 40), T, -0x1p40), CONVERTS(u64, 1ull << 63, T, 0x1p63)

int main(void)
{
    BOTH_WAYS(float);
    BOTH_WAYS(double);
    BOTH_WAYS(long double);
    CONVERTS(i32, 0x1000001, float, 0x1p24), CONVERTS(i32, 0x1000003, float, 0x1000004),
        CONVERTS(u32, -1, float, 0x1p32);
    CONVERTS(u64, -1, double, 0x1p64), CONVERTS(u64, -1, long double, 0x1p64L - 1);
    /* Rounding to double first would make this a tie.  */
    CONVERTS(i64, 0x1000001000000001, float, 0x1.000002p60);
    CONVERTS(double, 0.1, float, 0.1f), CONVERTS(float, 0.1f, double, 0x1.99999ap-4);
    CONVERTS(double, 1e300, float, __builtin_inff()), CONVERTS(long double, 0.1L, double, 0.1);
    CHECK((u64)(u32)HIDE(4e9) == 4000000000);
    return 0;
}
