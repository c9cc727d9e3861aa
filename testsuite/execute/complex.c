/* Complex arithmetic, conversions and calls.  */
/* { dg-do run } */

#include "check.h"

#define IS(z, re, im) (__real__(z) == (re) && __imag__(z) == (im))

#define TEST(name, T) \
    APART static _Complex T name##_sum(int first, _Complex T a, _Complex T b) { return a + b + first; } \
    static void name(void) \
    { \
        _Complex T a = HIDE(3) + 4i, b = HIDE(1) - 2i, c = a; \
        CHECK(IS(a - b, 2, 6) && IS(a * b, 11, -2) && IS((a - b) / (b + 3i), 4, 2)); \
        CHECK(IS(-a, -3, -4) && IS(~a, 3, -4)); \
        CHECK(IS(a * (T)2, 6, 8) && IS((T)1 - a, -2, -4)); \
        CHECK(IS(name##_sum(1, a, b), 5, 2)); \
        CHECK(a == c && a != b && (HIDE(0) ? a : b) == b && (T)a == 3); \
        c *= b; \
        __imag__ c += 5; \
        CHECK(c++ == 11 + 3i && IS(c, 12, 3)); \
        __real__ c = 0; \
        CHECK(c && (_Bool)c && !(c - c)); \
    }

TEST(floats, float)
TEST(doubles, double)
TEST(long_doubles, long double)
TEST(chars, signed char)
TEST(ints, int)
TEST(long_longs, long long)

int main(void)
{
    floats(), doubles(), long_doubles(), chars(), ints(), long_longs();

    /* Annex G: an infinity times a finite number is an infinity, even with a NaN beside it.  */
    _Complex double huge = __builtin_complex(HIDE(__builtin_inf()), __builtin_nan(""));
    _Complex double product = huge * (HIDE(1.0) + 1.0i);
    CHECK(__builtin_isinf(__real__ product) || __builtin_isinf(__imag__ product));

    /* A real operand has no imaginary zero to add to a negative one.  */
    _Complex double sum = __builtin_complex(HIDE(1.0), -0.0) + HIDE(1.0);
    CHECK(__builtin_signbit(__imag__ sum));
    return 0;
}
