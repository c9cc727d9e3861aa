/* __builtin_add_overflow and its kin, for mixed types, against arithmetic on signs and magnitudes.  */
/* { dg-do run } */

#include "check.h"

/* An exact integer.  The magnitude is LOW, unless it is too big for that.  */
struct exact { int is_negative, is_huge; u64 low; };

#define EXACT(x) ((struct exact){ (x) < 0, 0, (x) < 0 ? -(u64)(x) : (u64)(x) })

APART static struct exact add(struct exact a, struct exact b)
{
    if (a.is_negative == b.is_negative)
        return (struct exact){ a.is_negative, a.low > ~b.low, a.low + b.low };
    return a.low > b.low ? (struct exact){ a.is_negative, 0, a.low - b.low } : (struct exact){ b.is_negative, 0, b.low - a.low };
}

APART static struct exact sub(struct exact a, struct exact b)
{
    b.is_negative ^= 1;
    return add(a, b);
}

APART static struct exact mul(struct exact a, struct exact b)
{
    return (struct exact){ a.is_negative ^ b.is_negative, a.low && b.low > ~0ull / a.low, a.low * b.low };
}

APART static int differs(struct exact a, struct exact b)
{
    return a.is_huge || a.low != b.low || (a.low && a.is_negative != b.is_negative);
}

static const u64 samples[] = {
    0, 1, 2, -1, -2, 127, 128, -128, 0xffff, 46341, 0x7fffffff, 0x80000000, -0x80000000ll, 0xffffffff, 0x100000000,
    0x100000001, 3037000500, 0x7fffffffffffffff, 0x8000000000000000,
};

#define ONE(operation, R) { \
        R result; \
        int overflows = __builtin_##operation##_overflow(a, b, &result); \
        struct exact exact = operation(EXACT(a), EXACT(b)); \
        CHECK(result == (R)(exact.is_negative ? -exact.low : exact.low)); \
        CHECK(overflows == differs(exact, EXACT(result))); \
    }

#define TEST(A, B, R) \
    for (int i = 0; i < COUNT(samples); i++) \
        for (int j = 0; j < COUNT(samples); j++) { \
            A a = samples[i]; \
            B b = samples[j]; \
            ONE(add, R) ONE(sub, R) ONE(mul, R) \
        }

int main(void)
{
    TEST(i32, i32, i32)
    TEST(u32, u32, u32)
    TEST(i64, i64, i64)
    TEST(u64, u64, u64)
    TEST(i8, u16, i8)
    TEST(u16, u16, i32)
    TEST(i8, i8, u64)
    TEST(u32, u32, i64)
    TEST(i32, u32, u32)
    TEST(i32, i32, u8)
    TEST(u64, i32, i64)
    TEST(i64, u64, u64)
    TEST(i64, i64, i32)

    u32 word;
    CHECK(__builtin_add_overflow(HIDE(0xffffffffu), 1, &word) && word == 0);
    CHECK(!__builtin_add_overflow(HIDE(5u), -5, &word) && __builtin_mul_overflow(HIDE(-1), 2, &word));
    return 0;
}
