/* The exact functions of `long double`. */

#include "libc/math/long_double/quad.h"

#define HAS_FUSED 0

static real written(struct number *number)
{
    real result;
    if (__rcc_number_write(number, &result, QUAD) & (OVERFLOW | UNDERFLOW))
        errno = ERANGE;
    return result;
}

real scalbnl(real x, int power)
{
    enum { BEYOND_RANGE = 1 << 16 };
    struct number number;
    __rcc_number_read(&number, &x, QUAD);
    number.exponent += power < -BEYOND_RANGE ? -BEYOND_RANGE : power > BEYOND_RANGE ? BEYOND_RANGE : power;
    return written(&number);
}

real frexpl(real x, int *power)
{
    struct number number;
    __rcc_number_read(&number, &x, QUAD);
    *power = number.kind == FINITE ? number.exponent + __rcc_limbs_length(number.limbs, QUAD_LIMBS) : 0;
    number.exponent -= *power;
    return written(&number);
}

real __rcc_roundl(real x, int mode)
{
    struct number number;
    __rcc_number_read(&number, &x, QUAD);
    if (number.kind != FINITE || number.exponent >= 0)
        return x;
    /* In quarters, with a sticky bit. */
    bool is_sticky = __rcc_limbs_shift(number.limbs, NUMBER_LIMBS, number.exponent + 2);
    number.limbs[0] |= is_sticky;
    __rcc_limbs_scale(number.limbs, NUMBER_LIMBS, 1,
                      ROUNDING_BIAS(mode, number.is_negative, number.limbs[0] >> 2 & 1, 2));
    number.limbs[0] &= ~3, number.exponent = -2;
    return written(&number);
}

real __rcc_remainderl(real x, real y, int mode, unsigned *quotient)
{
    struct number rest, divisor;
    __rcc_number_read(&rest, &x, QUAD);
    __rcc_number_read(&divisor, &y, QUAD);
    __rcc_number_normalize(&rest, QUAD + 1);
    __rcc_number_normalize(&divisor, QUAD + 1);
    if (rest.exponent < divisor.exponent - 1)
        return x;
    /* It ends with twice the remainder. */
    for (; rest.exponent >= divisor.exponent; rest.exponent--) {
        bool fits = __rcc_limbs_compare(rest.limbs, divisor.limbs, QUAD_LIMBS) >= 0;
        if (fits)
            __rcc_limbs_add(rest.limbs, divisor.limbs, QUAD_LIMBS, true);
        *quotient = *quotient << 1 | fits;
        __rcc_limbs_add(rest.limbs, rest.limbs, QUAD_LIMBS, false);
    }
    bool goes_up =
        mode == TO_NEAREST && __rcc_limbs_compare(rest.limbs, divisor.limbs, QUAD_LIMBS) + (int)(*quotient & 1) > 0;
    *quotient += goes_up;
    return goes_up ? written(&rest) - with_sign(y, x) : written(&rest);
}

/* A bit a turn, as in basic.h. */
real sqrtl(real x)
{
    enum { UNIT = 32 * QUAD_LIMBS - 3 };
    struct number rest, root = {.kind = FINITE};
    __rcc_number_read(&rest, &x, QUAD);
    if (rest.is_negative && (rest.kind == FINITE || rest.kind == ENDLESS))
        return domain_error();
    if (rest.kind != FINITE)
        return x;
    __rcc_number_normalize(&rest, UNIT + 1);
    if ((rest.exponent + UNIT) & 1)
        __rcc_number_normalize(&rest, UNIT + 2);
    for (int bit = UNIT; bit >= UNIT - QUAD - 1; bit--) {
        root.limbs[bit / 32] ^= (limb)1 << bit % 32;
        if (__rcc_limbs_compare(rest.limbs, root.limbs, QUAD_LIMBS) >= 0) {
            __rcc_limbs_add(rest.limbs, root.limbs, QUAD_LIMBS, true);
            root.limbs[(bit + 1) / 32] |= (limb)1 << (bit + 1) % 32;
        }
        root.limbs[bit / 32] ^= (limb)1 << bit % 32;
        __rcc_limbs_add(rest.limbs, rest.limbs, QUAD_LIMBS, false);
    }
    root.limbs[0] |= __rcc_limbs_length(rest.limbs, QUAD_LIMBS) != 0;
    root.exponent = (rest.exponent + UNIT) / 2 - (UNIT + 1);
    return written(&root);
}

/* Both series keep their sum as a fraction, since division is the slowest operation. */
real __rcc_factorial_series(real z, int first, int step, int terms)
{
    real numerator = 0, denominator = 1;
    while (terms--) {
        int factor = first + terms * step;
        numerator = z * (numerator + denominator);
        denominator *= step == 1 ? factor : factor * (factor + 1);
    }
    return 1 + numerator / denominator;
}

real __rcc_odd_series(real z, int terms)
{
    real numerator = 0, denominator = 1;
    while (terms--) {
        real odd = 2 * terms + 3;
        numerator = denominator + odd * z * numerator;
        denominator *= odd;
    }
    return numerator / denominator;
}

#include "libc/math/exact.h"
