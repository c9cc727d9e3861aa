/* Classifying and comparing reals, and the mathematical functions that are expanded in line.  */
/* { dg-do run } */

#include "check.h"

#define TEST(name, T, suffix, LEAST) \
    static void name(void) \
    { \
        T nan = HIDE(__builtin_nan##suffix("")), infinity = HIDE(__builtin_inf##suffix()); \
        T least = HIDE(LEAST), zero = HIDE((T)0), two = HIDE((T)2); \
        CHECK(__builtin_isnan(nan) && !__builtin_isnan(infinity)); \
        CHECK(__builtin_isinf(-infinity) && !__builtin_isinf(nan) && !__builtin_isinf(two)); \
        CHECK(__builtin_isinf_sign(-infinity) == -1 && __builtin_isinf_sign(infinity) == 1); \
        CHECK(__builtin_isinf_sign(-two) == 0); \
        CHECK(__builtin_isfinite(zero) && !__builtin_isfinite(nan) && !__builtin_isfinite(-infinity)); \
        CHECK(__builtin_isnormal(-least) && !__builtin_isnormal(least / 2) && !__builtin_isnormal(zero)); \
        CHECK(!__builtin_isnormal(nan) && !__builtin_isnormal(infinity)); \
        CHECK(__builtin_fpclassify(1, 2, 3, 4, 5, least / 2) == 4); \
        CHECK(__builtin_signbit(-zero) && !__builtin_signbit(zero) && __builtin_signbit(-nan)); \
        CHECK(__builtin_isgreater(two, zero) && !__builtin_isgreater(two, two) && !__builtin_isgreater(nan, two)); \
        CHECK(__builtin_isless(zero, two) && !__builtin_isless(two, two) && !__builtin_isless(nan, two)); \
        CHECK(__builtin_isgreaterequal(two, two) && !__builtin_isgreaterequal(two, nan)); \
        CHECK(__builtin_islessequal(two, two) && !__builtin_islessequal(two, nan)); \
        CHECK(__builtin_islessgreater(two, zero) && !__builtin_islessgreater(two, nan)); \
        CHECK(__builtin_isunordered(two, nan) && !__builtin_isunordered(two, infinity)); \
        CHECK(__builtin_fabs##suffix(-two) == 2 && __builtin_copysign##suffix(two, -zero) == -2); \
    }

TEST(floats, float, f, __FLT_MIN__)
TEST(doubles, double, , __DBL_MIN__)
TEST(long_doubles, long double, l, __LDBL_MIN__)

int main(void)
{
    floats(), doubles(), long_doubles();
    return 0;
}
