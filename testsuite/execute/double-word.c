/* Carries and products of 64-bit numbers, against arithmetic on bytes.  */
/* { dg-do run } */

#include "check.h"

APART static u64 long_multiply_add(u64 a, u64 b, u64 addend)
{
    union { u64 whole; u8 bytes[8]; } x = {a}, y = {b}, sum = {addend};
    for (int i = 0; i < 8; i++)
        for (int j = 0, carry = 0; i + j < 8; j++) {
            carry += sum.bytes[i + j] + x.bytes[i] * y.bytes[j];
            sum.bytes[i + j] = carry;
            carry >>= 8;
        }
    return sum.whole;
}

static const u64 samples[] = {0, 1, 0x7fffffff, 0x80000000, 0xffffffff, 0x100000000, 0x1ffffffff, 0xdeadbeefcafef00d,
                              0x8000000000000000, 0xffffffff00000000, -1};

APART static void check_pair(u64 a, u64 b)
{
    CHECK(a + b == long_multiply_add(a, 1, b) && a - b == long_multiply_add(b, -1, a));
    CHECK(-a == long_multiply_add(a, -1, 0));
    CHECK(a * b == long_multiply_add(a, b, 0) && a + 1 == long_multiply_add(1, 1, a));
    CHECK(a - 1 == long_multiply_add(1, -1, a));
    CHECK((u64)(u32)a * (u32)b == long_multiply_add((u32)a, (u32)b, 0));
    CHECK((u64)((i64)(i32)a * (i32)b) == long_multiply_add((i32)a, (i32)b, 0));
    CHECK((u64)((i64)(i32)a * (u32)b) == long_multiply_add((i32)a, (u32)b, 0));
    CHECK((i32)((i64)(i32)a * (i32)b >> 32) == (i32)(long_multiply_add((i32)a, (i32)b, 0) >> 32));
    if (b)
        CHECK(long_multiply_add(a / b, b, a % b) == a && a % b < b);
    if (b && b != -1ull)
        CHECK(long_multiply_add((i64)a / (i64)b, b, (i64)a % (i64)b) == a);
}

int main(void)
{
    for (int i = 0; i < COUNT(samples); i++)
        for (int j = 0; j < COUNT(samples); j++)
            check_pair(samples[i], samples[j]);
    return 0;
}
