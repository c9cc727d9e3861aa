/* The circular functions of `float` and `double`, and their inverses. */

#include "libc/math/hardware.h"

enum { LIMBS = WIDTH / 32 };

/* Below 2^TINY, x^2 is lost beside 1. */
enum { TINY = -(FRACTION_BITS + 3) / 2 };

#define reduce INTERNAL(reduce)
#define sine_of INTERNAL(sine_of)
#define sine_after INTERNAL(sine_after)
#define angle_of INTERNAL(angle_of)

/* An angle is so many quadrants, and then up to half of one either way. That part is `offset` eighths of a turn. */
struct angle {
    wide offset;
    unsigned quadrants;
};

INLINE word word_at(const uint32_t *limbs)
{
    return LIMBS == 1 ? limbs[0] : (uint64_t)limbs[LIMBS - 1] << 32 | limbs[0];
}

/* For the magnitude of a number that is finite and not tiny. */
void reduce(struct angle *angle, real x)
{
#if WIDTH == 32
    static const uint32_t two_over_pi[] = {SINGLE_TWO_OVER_PI};
#else
    static const uint32_t two_over_pi[] = {SINGLE_TWO_OVER_PI DOUBLE_TWO_OVER_PI};
#endif

    word mantissa = bits_of(x) << GUARD_BITS | TOP;
    uint32_t result[3 * LIMBS], limbs[] = {mantissa, (uint64_t)mantissa >> 32};
    to_quadrants(result, limbs, LIMBS, exponent_of(bits_of(x)) - BIAS - (WIDTH - 1), two_over_pi);
    word high = word_at(result + 2 * LIMBS), low = word_at(result + LIMBS);
    unsigned eighths = high >> (WIDTH - 3);
    if (eighths & 1)
        high = ~high, low = ~low;
    angle->quadrants = (eighths + 1) / 2;
    angle->offset.is_negative = eighths & 1;
    high &= (word)-1 >> 3;
    int exponent = 3;
    for (; (signed_word)high >= 0; exponent--)
        high = high << 1 | low >> (WIDTH - 1), low <<= 1;
    angle->offset.mantissa = high, angle->offset.exponent = exponent;
}

/* Replaces the offset by the angle's sine, whose mantissa may have a leading zero. */
void sine_of(struct angle *angle)
{
    static const word sine[] = {SINE_COEFFICIENTS}, cosine[] = {COSINE_COEFFICIENTS};
    wide *result = &angle->offset;
    word factor = result->mantissa, square = shifted(multiply_high(factor, factor), -2 * result->exponent);
    if (angle->quadrants & 1) {
        word shortfall = multiply_high(polynomial(square, cosine, COUNT(cosine), true), square);
        *result = WIDE(~shortfall, 0);
    } else {
        result->mantissa = multiply_high(polynomial(square, sine, COUNT(sine), true), factor);
    }
    result->is_negative ^= angle->quadrants >> 1 & 1;
}

INLINE real outside_domain(real x) { return is_no_number(x) ? x : domain_error(); }

/* The sine of |x| and some quadrants more. */
real sine_after(real x, unsigned quadrants)
{
    if (!is_finite(x))
        return outside_domain(x);
    if (is_below(x, TINY))
        return quadrants & 1 ? 1 : x;
    if (USES_HARDWARE && sine_in_hardware(x, quadrants, &x))
        return x;
    struct angle angle;
    reduce(&angle, x);
    angle.quadrants += quadrants;
    sine_of(&angle);
    return normalize_and_pack(angle.offset.mantissa | 1, angle.offset.exponent + BIAS - 1, -angle.offset.is_negative);
}

real NAME(sin)(real x) { return sine_after(x, has_sign(x) ? 2 : 0); }
real NAME(cos)(real x) { return sine_after(x, 1); }

void NAME(sincos)(real x, real *sine, real *cosine)
{
    *sine = sine_after(x, has_sign(x) ? 2 : 0);
    *cosine = sine_after(x, 1);
}

INLINE wide settled_sine(struct angle angle, unsigned quadrants)
{
    angle.quadrants += quadrants;
    sine_of(&angle);
    return normalized(angle.offset.mantissa, angle.offset.exponent, angle.offset.is_negative);
}

real NAME(tan)(real x)
{
    if (!is_finite(x))
        return outside_domain(x);
    if (is_below(x, TINY))
        return x;
    struct angle angle;
    reduce(&angle, x);
    return narrow(quotient_of(settled_sine(angle, has_sign(x) ? 2 : 0), settled_sine(angle, 1)));
}

/* The angle of a point, from 0 to pi, whatever the sign of y. It is so many eighths of a turn, plus or minus the arc
   tangent of a ratio that is at most tan(pi/8). */
wide angle_of(wide y, wide x)
{
    const word tangent_of_sixteenth = (word)0x6a << (WIDTH - 8);
    bool is_left = x.is_negative, subtracts = false;
    int eighths = 0;
    x.is_negative = y.is_negative = false;
    if (difference(x, y).is_negative) {
        SWAP(x, y);
        eighths = 2, subtracts = true;
    }
    wide ratio = y.mantissa ? quotient_of(y, x) : y;
    if (ratio.exponent > 0 || fraction_of(ratio) > tangent_of_sixteenth) {
        ratio = quotient_of(difference(x, y), sum(x, y));
        eighths = 1, subtracts = !subtracts;
    }
    if (is_left)
        eighths = 4 - eighths, subtracts = !subtracts;
    word square = fraction_of(product(ratio, ratio));
    wide arc = product(ratio, WIDE(~multiply_high(POLYNOMIAL(ARC_TANGENT, square, true), square), 0));
    arc.is_negative = subtracts;
    return sum(product(whole_number(eighths), WIDE(QUARTER_PI, 0)), arc);
}

/* An infinity is a number that dwarfs all others. */
INLINE wide coordinate(real x) { return scaled(widen(x), is_infinite(x) ? 4 * BIAS : 0); }

real NAME(atan2)(real y, real x)
{
    if (is_no_number(x) || is_no_number(y))
        return NAN;
    if (is_infinite(x) && is_finite(y))
        y = with_sign(0, y);
    return narrow_as(angle_of(coordinate(y), coordinate(x)), y);
}

real NAME(atan)(real x) { return is_no_number(x) ? x : narrow_as(angle_of(widen(x), ONE), x); }

/* sqrt(1 - x^2), without cancellation. */
static wide other_leg(wide x) { return root(product(difference(ONE, x), sum(ONE, x))); }

real NAME(asin)(real x)
{
    return exceeds_unit(x) ? outside_domain(x) : narrow_as(angle_of(widen(x), other_leg(widen(x))), x);
}
real NAME(acos)(real x)
{
    return exceeds_unit(x) ? outside_domain(x) : narrow(angle_of(other_leg(widen(x)), widen(x)));
}

real NAME(hypot)(real x, real y)
{
    if (!is_finite(x) || !is_finite(y))
        return is_infinite(x) || is_infinite(y) ? INFINITY : NAN;
    wide first = widen(x), second = widen(y);
    return narrow(root(sum(product(first, first), product(second, second))));
}
