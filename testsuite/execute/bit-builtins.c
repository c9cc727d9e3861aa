/* Bit counting, byte swaps and overflow arithmetic, against loops and wider arithmetic.  */
/* { dg-do run } */

#include "check.h"

APART static void count_bits(u64 x, int width, int ones, int leading, int trailing, int first, int parity)
{
    int count = 0, lowest = -1, highest = -1;
    for (int i = 0; i < width; i++)
        if (x >> i & 1)
            count++, highest = i, lowest = lowest < 0 ? i : lowest;
    CHECK(ones == count && leading == width - 1 - highest && trailing == lowest && first == lowest + 1);
    CHECK(parity == count % 2);
}

#define OVERFLOW(T, name, op) \
    ({ T result; i64 exact = (i64)a op b; \
       CHECK(__builtin_##name##_overflow(a, b, &result) == (exact != (T)exact) && result == (T)exact); })
#define INTO(T) OVERFLOW(T, add, +), OVERFLOW(T, sub, -), OVERFLOW(T, mul, *)

APART static void overflow(i32 a, i32 b) { INTO(i8), INTO(u16), INTO(i32), INTO(u32), INTO(i64); }

int main(void)
{
    for (u64 x = HIDE(1); x; x *= 6) {
        count_bits(x, 64, __builtin_popcountll(x), __builtin_clzll(x), __builtin_ctzll(x),
            __builtin_ffsll(x), __builtin_parityll(x));
        u32 low = (u32)(x | 1u << 31) >> x % 31;
        count_bits(low, 32, __builtin_popcount(low), __builtin_clz(low), __builtin_ctz(low),
            __builtin_ffs(low), __builtin_parity(low));
    }
    CHECK(__builtin_bswap16(HIDE(0x1280)) == 0x8012 && __builtin_bswap32(HIDE(0x12345680)) == 0x80563412);
    CHECK(__builtin_bswap64(HIDE(0x0123456789abcdef)) == 0xefcdab8967452301 && __builtin_ffs(HIDE(0)) == 0);

    static const i32 edges[] = {-0x7fffffff - 1, -46341, -128, -1, 0, 1, 127, 46341, 65535, 0x7fffffff};
    for (int i = 0; i < COUNT(edges); i++)
        for (int j = 0; j < COUNT(edges); j++)
            overflow(edges[i], edges[j]);
    u64 product;
    i64 sum;
    CHECK(__builtin_mul_overflow(HIDE(1ull << 32), HIDE(1ull << 32), &product) && product == 0);
    CHECK(__builtin_add_overflow(HIDE(0x7fffffffffffffff), 1, &sum) && sum < 0);
    return 0;
}
