/* IEEE arithmetic in each format: exact results, rounding, signed zeros, infinities and NaNs.  */
/* { dg-do run } */

#include "check.h"

#define ARITHMETIC(name, T, EPSILON, MAX, TINIEST) \
    static void name(void) \
    { \
        T zero = HIDE((T)0), one = HIDE((T)1), three = HIDE((T)3), infinity = one / zero, nan = zero / zero; \
        CHECK(three + (T)0.5 == 3.5 && one - three == -2 && three * three == 9 && three / 4 == 0.75 && -three == -3); \
        CHECK(one + EPSILON > 1 && one + EPSILON / 2 == 1 && (one + EPSILON) + EPSILON / 2 == 1 + 2 * EPSILON); \
        CHECK(one / three == (T)1 / 3 && three * 5 + one == 16 && one - three * three == -8); \
        CHECK(-(three * 2) - one == -7); \
        CHECK(HIDE(MAX) * 2 == infinity && HIDE(TINIEST) > 0 && HIDE(TINIEST) / 2 == 0 && -infinity < -MAX); \
        CHECK(-zero == zero && one / -zero < 0 && one / (-zero + 0) > 0 && one / (0 - zero) > 0); \
        CHECK(one / (-one * 0) < 0); \
        CHECK(nan != nan && !(nan == nan) && !(nan < one) && !(nan >= one) && !(nan > one) && !(nan <= one) && nan); \
        CHECK(HIDE(!(nan < one)) == 1 && (nan < one ? nan : one) == 1 && infinity - infinity != 0 \
            && infinity * 0 != 0); \
        CHECK(__builtin_isunordered(nan, one) && !__builtin_islessgreater(nan, one) && __builtin_isless(one, three)); \
        T x = three; \
        CHECK(x++ == 3 && (x *= 2) == 8 && --x == 7 && !zero && !-zero); \
    }

ARITHMETIC(single, float, __FLT_EPSILON__, __FLT_MAX__, __FLT_DENORM_MIN__)
ARITHMETIC(twice, double, __DBL_EPSILON__, __DBL_MAX__, __DBL_DENORM_MIN__)
ARITHMETIC(quad, long double, __LDBL_EPSILON__, __LDBL_MAX__, __LDBL_DENORM_MIN__)

int main(void)
{
    single(), twice(), quad();
    CHECK(__builtin_fabs(HIDE(-2.5)) == 2.5 && __builtin_copysignf(HIDE(2.0f), HIDE(-0.0f)) == -2);
    CHECK(__builtin_sqrt(HIDE(6.25)) == 2.5 && HIDE(0.1) + HIDE(0.2) == 0x1.3333333333334p-2);
    return 0;
}
