/* The exact functions that are the same for every type, on top of its own rounding, remainder, scalbn and frexp. */

#include <limits.h>

#include "libc/math/common.h"
#include "support/limbs.h"

#ifndef rounded
#define rounded SHARED(round)
#endif

real NAME(fabs)(real x) { return absolute(x); }
real NAME(copysign)(real x, real y) { return with_sign(x, y); }
real NAME(nan)(const char *) { return NAN; }

real NAME(floor)(real x) { return rounded(x, DOWNWARD); }
real NAME(ceil)(real x) { return rounded(x, UPWARD); }
real NAME(trunc)(real x) { return rounded(x, TOWARD_ZERO); }
real NAME(round)(real x) { return rounded(x, TO_NEAREST_AWAY); }
real NAME(roundeven)(real x) { return rounded(x, TO_NEAREST); }
real NAME(nearbyint)(real x) { return rounded(x, rounding_mode()); }
long NAME(lround)(real x) { return NAME(round)(x); }
long long NAME(llround)(real x) { return NAME(round)(x); }
long NAME(lrint)(real x) { return NAME(rint)(x); }
long long NAME(llrint)(real x) { return NAME(rint)(x); }

real NAME(rint)(real x)
{
    real whole = rounded(x, rounding_mode());
    if (HAS_FLOAT_STATUS && islessgreater(whole, x))
        raise_flags(INEXACT);
    return whole;
}

real NAME(modf)(real x, real *whole)
{
    *whole = NAME(trunc)(x);
    return with_sign(is_infinite(x) ? 0 : x - *whole, x);
}

INLINE real any_remainder(real x, real y, int mode, unsigned *quotient)
{
    *quotient = 0;
    if (is_no_number(x) || is_no_number(y))
        return NAN;
    if (is_infinite(x) || is_zero(y))
        return domain_error();
    return is_infinite(y) || is_zero(x) ? x : SHARED(remainder)(x, y, mode, quotient);
}

real NAME(fmod)(real x, real y) { return any_remainder(x, y, TOWARD_ZERO, &(unsigned){}); }
real NAME(remainder)(real x, real y) { return NAME(remquo)(x, y, &(int){}); }

real NAME(remquo)(real x, real y, int *quotient)
{
    unsigned bits;
    real rest = any_remainder(x, y, TO_NEAREST, &bits);
    *quotient = !signbit(x) == !signbit(y) ? bits & INT_MAX : -(bits & INT_MAX);
    return rest;
}

real NAME(ldexp)(real x, int exponent) { return NAME(scalbn)(x, exponent); }
real NAME(scalbln)(real x, long power)
{
    return NAME(scalbn)(x, power < INT_MIN ? INT_MIN : power > INT_MAX ? INT_MAX : power);
}

int NAME(ilogb)(real x)
{
    if (is_zero(x) || is_infinite(x) || is_no_number(x)) {
        domain_error();
        return is_zero(x) ? FP_ILOGB0 : INT_MAX;
    }
    int exponent;
    NAME(frexp)(x, &exponent);
    return exponent - 1;
}

real NAME(logb)(real x)
{
    if (is_infinite(x) || is_no_number(x))
        return absolute(x);
    return is_zero(x) ? pole_error(true) : NAME(ilogb)(x);
}

real NAME(fmax)(real x, real y) { return is_no_number(y) || isgreater(x, y) || (x == y && signbit(y)) ? x : y; }
real NAME(fmin)(real x, real y) { return is_no_number(y) || isless(x, y) || (x == y && signbit(x)) ? x : y; }
real NAME(fdim)(real x, real y) { return islessequal(x, y) ? 0 : x - y; }

/* The encodings of the numbers of one sign are in their order. */
static real step(real x, bool is_upward)
{
    uint32_t limbs[sizeof x / sizeof(uint32_t)];
    if (is_zero(x))
        x = is_upward ? (real)0 : -(real)0;
    __builtin_memcpy(limbs, &x, sizeof x);
    bool grows = is_upward == !signbit(x);
    for (uint32_t *limb = limbs; grows ? !++*limb : !(*limb)--;)
        limb++;
    __builtin_memcpy(&x, limbs, sizeof x);
    if (!isnormal(x)) {
        errno = ERANGE;
        raise_flags(INEXACT | (is_infinite(x) ? OVERFLOW : UNDERFLOW));
    }
    return x;
}

real NAME(nextafter)(real x, real y) { return isunordered(x, y) ? NAN : x == y ? y : step(x, x < y); }
real NAME(nexttoward)(real x, long double y) { return isunordered(x, y) ? NAN : x == y ? (real)y : step(x, x < y); }

real NAME(fma)(real x, real y, real z)
{
    if (HAS_FUSED)
        return BUILTIN(fma)(x, y, z);
    struct number result, other;
    __rcc_number_read(&result, &x, FRACTION_BITS);
    __rcc_number_read(&other, &y, FRACTION_BITS);
    __rcc_number_multiply(&result, &other);
    __rcc_number_read(&other, &z, FRACTION_BITS);
    __rcc_number_add(&result, &other);
    __rcc_number_write(&result, &x, FRACTION_BITS);
    return x;
}
