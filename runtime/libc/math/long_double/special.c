/* The error and gamma functions. Those of the narrower types are these, rounded, which is slow but within an ulp. */

#include "libc/math/long_double/quad.h"

#define INVERSE_ROOT_PI 0.564189583547756286948079451560772586L
#define EULER 0.577215664901532860606512090082402431L
#define HALF_LN_TWO_PI 0.918938533204672741780329736405617640L

real __rcc_exponentiall(real high, real low, int twos);

int signgam;

/* The series of erf serves below this, and the continued fraction of erfc from here. */
enum { SERIES_END = 2, SERIES_TERMS = 56, VANISHED = 110 };

static real gaussian(real x) { return INVERSE_ROOT_PI * __rcc_exponentiall(-x * x, fmal(-x, x, x * x), 0); }

real erfl(real x)
{
    enum { SATURATED = 10 };
    if (!isless(absolute(x), SERIES_END))
        return with_sign(isgreater(absolute(x), SATURATED) ? 1 : 1 - erfcl(absolute(x)), x);
    real numerator = 1, denominator = 1, step = 2 * x * x;
    for (int term = SERIES_TERMS; term; term--) {
        denominator *= 2 * term + 1;
        numerator = denominator + step * numerator;
    }
    return 2 * gaussian(x) * (numerator / denominator) * x;
}

real erfcl(real x)
{
    if (isnan(x))
        return x;
    if (x < SERIES_END)
        return 1 - erfl(x);
    if (x > VANISHED)
        return expl(-x * VANISHED);
    /* The fraction's error falls as exp(-2x sqrt(2 terms)). */
    int whole = x;
    real numerator = x, denominator = 1;
    for (int term = 1000 / (whole * whole) + 40; term; term--) {
        real next = x * numerator + term * 0.5L * denominator;
        denominator = numerator, numerator = next;
    }
    return gaussian(x) * (denominator / numerator);
}

/* Stirling's series serves from here. */
enum { STIRLING_START = 40 };

/* log(gamma(x)) less (x - 1/2) log(x) - x. The coefficients are Bernoulli's numbers B(2k) over 2k (2k - 1). */
static real stirling(real x)
{
    static const real coefficients[] = {
        -236364091.0L / 1506960, 77683.0L / 5796, -174611.0L / 125400, 43867.0L / 244188, -3617.0L / 122400, 1.0L / 156,
        -691.0L / 360360, 1.0L / 1188, -1.0L / 1680, 1.0L / 1260, -1.0L / 360, 1.0L / 12,
    };
    real inverse = 1 / x, total = 0;
    for (int index = 0; index < COUNT(coefficients); index++)
        total = total * inverse * inverse + coefficients[index];
    return HALF_LN_TWO_PI + total * inverse;
}

/* Steps x up to where the series serves, and returns the product of its values on the way. */
static real rise(real *x)
{
    real product = 1, start = *x;
    for (int steps = 1; *x < STIRLING_START; steps++)
        product *= *x, *x = start + steps;
    return product;
}

/* gamma(x) gamma(-x), which is -pi / (x sin(pi x)). */
static real reflection(real x)
{
    real whole = roundl(x), sine = sinl(PI * (x - whole));
    return PI / (x * (fmodl(whole, 2) == 0 ? -sine : sine));
}

real tgammal(real x)
{
    enum { OVERFLOWED = 1800 };
    if (x == 0)
        return pole_error(signbit(x));
    if (isless(x, 0) && truncl(x) == x)
        return domain_error();
    if (!isfinite(x))
        return x;
    bool is_reflected = x < -STIRLING_START;
    real size = is_reflected ? -x : x, product = rise(&size);
    if (size > OVERFLOWED)
        return is_reflected ? with_sign(expl(-size * size), reflection(x)) : expl(size * OVERFLOWED);
    /* The power is taken in halves, which do not overflow before the result does. */
    real half = powl(size, size / 2 - 0.25L), rest = half * expl(-size) * expl(stirling(size));
    real result = is_reflected ? reflection(x) / rest / half : rest / product * half;
    if (isinf(result))
        errno = ERANGE;
    return result;
}

real lgammal(real x)
{
    signgam = x == 0 && signbit(x) ? -1 : 1;
    if (!isfinite(x))
        return absolute(x);
    if (x <= 0 && truncl(x) == x)
        return pole_error(false);
    /* Near its zeros, the terms below would cancel. This is the start of its series at 1, whose coefficients are
          Euler's constant and zeta(k) / k. */
    bool is_near_two = x > 1.5L;
    real t = x - (is_near_two ? 2 : 1);
    if (absolute(t) < 0x1p-30L) {
        real series =
            t * (t * (0.822467033424113218236207583323012595L - t * 0.400685634386531428466579387170483330L) - EULER);
        return t == 0 ? 0 : is_near_two ? series + log1pl(t) : series;
    }
    bool is_reflected = x < -STIRLING_START;
    real size = is_reflected ? -x : x, factor = is_reflected ? reflection(x) : rise(&size);
    real rest = (size - 0.5L) * (logl(size) - 1) + (stirling(size) - 0.5L) - logl(absolute(factor));
    signgam = factor < 0 ? -1 : 1;
    return is_reflected ? -rest : rest;
}

#define NARROWED(type, name, wide_name) \
    type name(type x) \
    { \
        real exact = wide_name(x); \
        type result = exact; \
        if (result != exact && (isinf(result) || result == 0)) \
            errno = ERANGE; \
        return result; \
    }

#define BOTH_NARROWED(name) NARROWED(double, name, name##l) NARROWED(float, name##f, name##l)

BOTH_NARROWED(erf)
BOTH_NARROWED(erfc)
BOTH_NARROWED(tgamma)
BOTH_NARROWED(lgamma)
