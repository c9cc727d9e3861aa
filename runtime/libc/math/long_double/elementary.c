/* The elementary functions of `long double`. */

#include "libc/math/long_double/quad.h"

#define LOG2_E 1.44269504088896340735992468100189214L
#define LOG10_E 0.434294481903251827651128918916605082L
#define LN_10 2.30258509299404568401799145468436421L
/* What LN_2 and LN_10 lack. */
#define LN_2_LOW -0x1.2a17e1979b31bp-117L
#define LN_10_LOW 0x1.451c51fd9f3b5p-115L

/* Enough for the ranges below to reach 2^-116. */
enum { EXPONENTIAL_TERMS = 27, CIRCULAR_TERMS = 15, LOGARITHM_TERMS = 22, ARC_TERMS = 45 };
/* No exponential of more than this is in range, and beyond e^LARGE its reciprocal is lost beside it. */
enum { BEYOND_RANGE = 1 << 15, LARGE = 64 };

static real small_expm1(real x) { return x * __rcc_factorial_series(x, 2, 1, EXPONENTIAL_TERMS); }

/* 2^twos * e^(high + low), where `low` is much the smaller. */
real __rcc_exponentiall(real high, real low, int twos)
{
    if (!isfinite(high))
        return high < 0 ? 0 : high;
    if (absolute(high) > BEYOND_RANGE)
        return scalbnl(1, high < 0 ? -BEYOND_RANGE : BEYOND_RANGE);
    real whole = roundl((high + low) * LOG2_E);
    return scalbnl(1 + small_expm1(fmal(-whole, LN_2, high) + (low - whole * LN_2_LOW)), twos + (int)whole);
}

/* e^(x * (high + low)). */
static real exponential_in(real x, real high, real low)
{
    if (!isless(absolute(x), BEYOND_RANGE))
        return expl(x);
    real power = x * high;
    return __rcc_exponentiall(power, fmal(x, high, -power) + x * low, 0);
}

real expl(real x) { return __rcc_exponentiall(x, 0, 0); }
real exp2l(real x) { return exponential_in(x, LN_2, LN_2_LOW); }
real exp10l(real x) { return exponential_in(x, LN_10, LN_10_LOW); }
real expm1l(real x) { return isless(absolute(x), LN_2) ? small_expm1(x) : expl(x) - 1; }

real sinhl(real x)
{
    if (!isless(absolute(x), LARGE))
        return with_sign(__rcc_exponentiall(absolute(x), 0, -1), x);
    real rise = expm1l(absolute(x));
    return with_sign((rise + rise / (rise + 1)) / 2, x);
}

real coshl(real x)
{
    real half = __rcc_exponentiall(absolute(x), 0, -1);
    return half + 0.25L / half;
}

real tanhl(real x)
{
    if (isgreater(absolute(x), LARGE))
        return with_sign(1, x);
    real rise = expm1l(2 * absolute(x));
    return with_sign(rise / (rise + 2), x);
}

/* Scales a positive number to between sqrt(1/2) and sqrt(2), and returns the power of two that it took out. */
static int center(real *x)
{
    int power;
    *x = frexpl(*x, &power);
    if (*x < (real)M_SQRT1_2)
        *x *= 2, power--;
    return power;
}

/* log(1 + x) is twice atanh(s), where s is x / (2 + x). Returns 2s, and leaves in `low` what that lacks. */
static real small_logarithm(real x, real *low)
{
    real s = x / (2 + x);
    *low = 2 * (fmal(-s, x, x - 2 * s) / (2 + x) + s * s * s * __rcc_odd_series(s * s, LOGARITHM_TERMS));
    return 2 * s;
}

/* log(x) * factor, where log(2) * factor is `of_two`. */
static real logarithm_in(real x, real factor, real of_two)
{
    if (islessequal(x, 0))
        return x == 0 ? pole_error(true) : domain_error();
    if (!isfinite(x))
        return x;
    int power = center(&x);
    real low, high = small_logarithm(x - 1, &low);
    return fmal(power, of_two, (high + low) * factor);
}

real logl(real x) { return logarithm_in(x, 1, LN_2); }
real log2l(real x) { return logarithm_in(x, LOG2_E, 1); }
real log10l(real x) { return logarithm_in(x, LOG10_E, LN_2 * LOG10_E); }

real log1pl(real x)
{
    /* The error of the sum cancels in the ratio. */
    real sum = 1 + x;
    return sum == 1 ? x : isgreater(sum, 0) && isless(sum, 4) ? logl(sum) * (x / (sum - 1)) : logl(sum);
}

real asinhl(real x)
{
    real size = absolute(x);
    if (isgreater(size, 0x1p64L))
        return with_sign(logl(size) + LN_2, x);
    return with_sign(log1pl(size + x * x / (1 + sqrtl(1 + x * x))), x);
}

real acoshl(real x)
{
    if (isless(x, 1))
        return domain_error();
    return isgreater(x, 0x1p64L) ? logl(x) + LN_2 : log1pl(x - 1 + sqrtl((x - 1) * (x + 1)));
}

real atanhl(real x)
{
    real size = absolute(x);
    if (isgreaterequal(size, 1))
        return size == 1 ? pole_error(x < 0) : domain_error();
    return with_sign(log1pl(2 * size / (1 - size)) / 2, x);
}

static real raised(real x, real y)
{
    real twos = center(&x), low, high = small_logarithm(x - 1, &low), estimate = y * (twos * LN_2 + high);
    if (absolute(estimate) > BEYOND_RANGE / 2)
        return expl(estimate);
    real whole = roundl(y * twos), power = y * high;
    return __rcc_exponentiall(power, fmal(y, high, -power) + y * low + fmal(y, twos, -whole) * LN_2, whole);
}

real powl(real x, real y)
{
    if (y == 0 || x == 1 || (x == -1 && isinf(y)))
        return 1;
    if (isunordered(x, y))
        return NAN;
    bool is_whole = truncl(y) == y, is_negative = signbit(x) && is_whole && truncl(y / 2) != y / 2;
    real sign = is_negative ? -1 : 1;
    if (isinf(x) || x == 0 || isinf(y)) {
        if ((absolute(x) < 1) != (y < 0))
            return sign * 0;
        return x == 0 && !isinf(y) ? pole_error(is_negative) : sign * INFINITY;
    }
    return x < 0 && !is_whole ? domain_error() : sign * raised(absolute(x), y);
}

real cbrtl(real x)
{
    if (!isfinite(x) || x == 0)
        return x;
    int power = ilogbl(x) / 3;
    real size = scalbnl(absolute(x), -3 * power), root = expl(logl(size) / 3);
    return with_sign(scalbnl(root - (root - size / (root * root)) / 3, power), x);
}

real hypotl(real x, real y)
{
    if (isinf(x) || isinf(y))
        return INFINITY;
    int power;
    frexpl(fmaxl(absolute(x), absolute(y)), &power);
    x = scalbnl(x, -power), y = scalbnl(y, -power);
    return scalbnl(sqrtl(fmal(x, x, y * y)), power);
}

/* Replaces a magnitude by its distance from the nearest multiple of pi/2, and returns which that is. */
static unsigned reduce(real *x)
{
    enum { LENGTH = 3 * QUAD_LIMBS };
    static const uint32_t two_over_pi[] = {SINGLE_TWO_OVER_PI DOUBLE_TWO_OVER_PI QUAD_TWO_OVER_PI};
    if (*x <= PI / 4)
        return 0;
    struct number number;
    limb result[LENGTH];
    __rcc_number_read(&number, x, QUAD);
    to_quadrants(result, number.limbs, QUAD_LIMBS, number.exponent, two_over_pi);
    unsigned eighths = result[LENGTH - 1] >> 29;
    for (int index = 0; index < NUMBER_LIMBS; index++)
        number.limbs[index] = result[LENGTH - NUMBER_LIMBS + index] ^ -(eighths & 1);
    number.limbs[NUMBER_LIMBS - 1] &= UINT32_MAX >> 3;
    number.exponent = 2 - 32 * NUMBER_LIMBS, number.is_negative = eighths & 1;
    __rcc_number_write(&number, x, QUAD);
    *x *= PI / 2;
    return (eighths + 1) / 2;
}

/* The sine of |x| and some quadrants more. */
real __rcc_sine_afterl(real x, unsigned quadrants)
{
    if (!isfinite(x))
        return isnan(x) ? x : domain_error();
    x = absolute(x);
    quadrants += reduce(&x);
    real value = __rcc_factorial_series(-x * x, quadrants & 1 ? 1 : 2, 2, CIRCULAR_TERMS) * (quadrants & 1 ? 1 : x);
    return quadrants & 2 ? -value : value;
}

real sinl(real x) { return __rcc_sine_afterl(x, signbit(x) ? 2 : 0); }
real cosl(real x) { return __rcc_sine_afterl(x, 1); }
real tanl(real x) { return sinl(x) / cosl(x); }
void sincosl(real x, real *sine, real *cosine) { *sine = sinl(x), *cosine = cosl(x); }

/* As angle_of in trigonometry.h. */
real atan2l(real y, real x)
{
    if (isunordered(x, y))
        return NAN;
    real across = absolute(x), up = absolute(y);
    bool subtracts = across < up;
    int eighths = subtracts ? 2 : 0;
    if (subtracts)
        SWAP(across, up);
    real ratio = up == 0 ? 0 : up == across ? 1 : up / across;
    if (ratio > (real)M_SQRT2 - 1)
        ratio = (1 - ratio) / (1 + ratio), eighths = 1, subtracts = !subtracts;
    if (signbit(x))
        eighths = 4 - eighths, subtracts = !subtracts;
    real arc = ratio - ratio * ratio * ratio * __rcc_odd_series(-ratio * ratio, ARC_TERMS);
    return with_sign(fmal(eighths, PI / 4, subtracts ? -arc : arc), y);
}

real atanl(real x) { return atan2l(x, 1); }
real asinl(real x) { return atan2l(x, sqrtl((1 - x) * (1 + x))); }
real acosl(real x) { return atan2l(sqrtl((1 - x) * (1 + x)), x); }
