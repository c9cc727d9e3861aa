/* The commonest functions once more, for speed on a core that has the type's arithmetic. Each takes the ordinary
   arguments, and says whether it did. The series are Taylor's. A fused multiply-add recovers what a rounding lost, so
   that only the last one counts in full. */

#pragma once

#include "libc/math/wide.h"

#define USES_HARDWARE (FOR_SPEED && HAS_FUSED)

#define fused BUILTIN(fma)
/* What a constant loses in becoming a `real`. */
#define LOW(constant) ((real)(constant - (real)constant))

#define REAL_LN_2 0.693147180559945309417232121458176568L
#define REAL_HALF_PI 1.57079632679489661923132169163975144L

/* The sum of z^k / (first + step k)!, for so many terms. */
INLINE real factorial_series(real z, int first, int step, int terms)
{
    static const real inverses[] = {
        1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880, 1. / 3628800,
        1. / 39916800, 1. / 479001600, 1. / 6227020800, 1. / 87178291200, 1. / 1307674368000, 1. / 20922789888000,
        1. / 355687428096000,
    };
    real total = inverses[first + step * --terms];
#pragma GCC unroll 16
    while (terms--)
        total = fused(total, z, inverses[first + step * terms]);
    return total;
}

INLINE int nearest(real x) { return x + with_sign(0.5f, x); }

INLINE bool exponential_in_hardware(real x, real *result)
{
    /* Short of where the result overflows, or is subnormal. */
    if (!isless(absolute(x), (BIAS - 2) * (real)REAL_LN_2))
        return false;
    int twos = nearest(x * (real)(1 / REAL_LN_2));
    real high = fused(-twos, REAL_LN_2, x), low = -twos * LOW(REAL_LN_2), rest = high + low, head = 1 + high;
    real tail = fused(rest * rest, factorial_series(rest, 2, 1, WIDTH == 32 ? 6 : 12), low);
    *result = (head + (1 - head + high + tail)) * from_bits((word)(twos + BIAS) << FRACTION_BITS);
    return true;
}

INLINE bool logarithm_in_hardware(real x, real *result)
{
    static const real inverses[] = {2. / 3,  2. / 5,  2. / 7,  2. / 9,  2. / 11,
                                    2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21};
    word bits = bits_of(x);
    if (has_sign(x) || !is_normal_exponent(exponent_of(bits)))
        return false;
    int twos = (signed_word)(bits - bits_of(M_SQRT1_2)) >> FRACTION_BITS, terms = WIDTH == 32 ? 4 : COUNT(inverses);
    real excess = from_bits(bits - ((word)twos << FRACTION_BITS)) - 1, s = excess / (2 + excess), square = s * s;
    real series = inverses[--terms];
#pragma GCC unroll 16
    while (terms--)
        series = fused(series, square, inverses[terms]);
    /* Twice the error of s, and the rest of twice atanh(s). */
    real tail = fused(s * square, series, fused(-s, excess, excess - 2 * s) * (1 - s));
    real whole = twos * (real)REAL_LN_2, head = whole + 2 * s;
    tail += fused(twos, LOW(REAL_LN_2), fused(twos, REAL_LN_2, -whole));
    *result = head + (whole - head + 2 * s + tail);
    return true;
}

/* The sine of |x| and some quadrants more. */
INLINE bool sine_in_hardware(real x, unsigned quadrants, real *result)
{
    enum { LARGEST = 1000, SINE_TERMS = WIDTH == 32 ? 4 : 8, COSINE_TERMS = WIDTH == 32 ? 4 : 7 };
    x = absolute(x);
    if (x > LARGEST)
        return false;
    int turns = nearest(x * (real)(1 / REAL_HALF_PI));
    real rough = fused(-turns, REAL_HALF_PI, x), high = fused(-turns, LOW(REAL_HALF_PI), rough);
    /* Close to a multiple of pi/2, two parts of it are too few. */
    if (turns && absolute(high) < 0x1p-8f)
        return false;
    real low = fused(-turns, LOW(REAL_HALF_PI), rough - high), square = high * high, head = 1 - square / 2, value;
    quadrants += turns;
    if (quadrants & 1) {
        real lost = 1 - head - square / 2 - fused(high, low, fused(high, high, -square) / 2);
        value = head + fused(square * square, factorial_series(-square, 4, 2, COSINE_TERMS), lost);
    } else {
        value = high + fused(-high * square, factorial_series(-square, 3, 2, SINE_TERMS), low * head);
    }
    *result = quadrants & 2 ? -value : value;
    return true;
}
