/* Truncation and extension between all integer types, in registers, memory and calls.  */
/* { dg-do run } */

#include "check.h"

/* X as a number of BITS bits, by arithmetic alone.  */
APART static u64 wrap(u64 x, int bits, int is_signed)
{
    u64 top = 1ull << (bits - 1);
    x &= 2 * top - 1;
    return is_signed && x >= top ? x - 2 * top : x;
}

#define AS(T, x) wrap(x, 8 * sizeof(T), (T)-1 < 0)
#define TO(T) CHECK((u64)(T)value == AS(T, expected) && (u64)HIDE((T)value) == AS(T, expected))
#define FROM(T) \
    APART static T narrow_##T(u64 x) { return x; } \
    APART static void from_##T(T value, u64 expected) \
    { \
        TO(i8), TO(u8), TO(i16), TO(u16), TO(i32), TO(u32), TO(i64), TO(u64); \
        CHECK((_Bool)value == (expected != 0)); \
    }
FROM(i8) FROM(u8) FROM(i16) FROM(u16) FROM(i32) FROM(u32) FROM(i64) FROM(u64)

#define TRY(T) (from_##T(x, AS(T, x)), CHECK((u64)narrow_##T(x) == AS(T, x)))

int main(void)
{
    static const u64 samples[] = {0, 0x7f, 0x80, 0x100, 0x8000, 0x17fff, 0x80000000, 0x100000000,
        0x8badf00ddeadbeef, -1};
    for (int i = 0; i < COUNT(samples); i++) {
        u64 x = HIDE(0) + samples[i];
        TRY(i8), TRY(u8), TRY(i16), TRY(u16), TRY(i32), TRY(u32), TRY(i64), TRY(u64);
    }
    return 0;
}
