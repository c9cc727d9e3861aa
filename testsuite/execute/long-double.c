/* Binary128: its bits, and how it is passed and returned.  */
/* { dg-do run } */

#include "check.h"

struct wrapped { long double value; };

APART static long double weigh(int a, long double b, double c, long double d, long double e, long double f, int g)
{
    return a + 2 * b + 4 * c + 8 * d + 16 * e + 32 * f + 64 * g;
}

APART static struct wrapped halve(struct wrapped x)
{
    x.value /= 2;
    return x;
}

static int has_bits(long double value, u64 high, u64 low)
{
    union { long double value; u64 words[2]; } view = {value};
    return view.words[1] == high && view.words[0] == low;
}

int main(void)
{
    static long double table[] = {0.1L, -2, 1.0L / 3};
    CHECK(sizeof(long double) == 16 && _Alignof(long double) == 16);
    CHECK(has_bits(table[HIDE(0)], 0x3ffb999999999999, 0x999999999999999a));
    CHECK(has_bits(table[HIDE(1)], 0xc000ull << 48, 0));
    CHECK(has_bits(1 / HIDE(3.0L), 0x3ffd555555555555, 0x5555555555555555) && table[HIDE(2)] == 1 / HIDE(3.0L));
    CHECK(has_bits(-HIDE(0.0L), 1ull << 63, 0) && has_bits(__builtin_fabsl(HIDE(-1 - 0x1p-112L)), 0x3fffull << 48, 1));
    CHECK(weigh(1, 1 + 0x1p-100L, 1, 1, 1, 1, 1) == 127 + 0x1p-99L);
    struct wrapped whole = {HIDE(5.0L)};
    CHECK(halve(halve(whole)).value == 1.25 && whole.value == 5);
    return 0;
}
