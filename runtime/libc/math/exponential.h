/* The exponentials, logarithms, powers and hyperbolic functions of `float` and `double`. */

#include "libc/math/hardware.h"

#define add_product INTERNAL(add_product)
#define two_to INTERNAL(two_to)
#define exponential INTERNAL(exponential)
#define exponential_less_one INTERNAL(exponential_less_one)
#define area_tail INTERNAL(area_tail)
#define logarithm INTERNAL(logarithm)
#define logarithm_of_one_plus INTERNAL(logarithm_of_one_plus)
#define logarithm_in INTERNAL(logarithm_in)

#define LOG2_E WIDE(HALF_LOG2_E, 1)

/* An exponent of two. Its error is the result's relative one, so it is in fixed point. */
struct power {
    int whole;
    word fraction;
};

/* A term is cut down to below 2^LARGEST_TERM, which is beyond every format's range. */
enum { LARGEST_TERM = 16 };

/* Adds x times the two-word fraction that is `high` and `low`. */
void add_product(struct power *power, wide x, word high, word low)
{
    word rest, top = multiply_whole(x.mantissa, high, &rest), more = multiply_high(x.mantissa, low);
    top += (rest += more) < more;
    int exponent = x.exponent < LARGEST_TERM ? x.exponent : LARGEST_TERM, whole = 0;
    if (exponent > 0)
        whole = top >> (WIDTH - exponent), top = top << exponent | rest >> (WIDTH - exponent);
    else
        top = shifted(top, -exponent);
    if (x.is_negative)
        whole = -whole - (top != 0), top = -top;
    power->whole += whole + ((power->fraction += top) < top);
}

INLINE void add_term(struct power *power, wide x) { add_product(power, scaled(x, 1), TOP, 0); }
INLINE void add_natural(struct power *power, wide x) { add_product(power, scaled(x, 1), HALF_LOG2_E, HALF_LOG2_E_LOW); }

wide two_to(const struct power *power)
{
    word rise = multiply_high(POLYNOMIAL(POWER, power->fraction, false), power->fraction);
    return WIDE(rise < TOP ? TOP | rise : (word)-1, power->whole + 1);
}

wide exponential(wide x)
{
    struct power power = {};
    add_natural(&power, x);
    return two_to(&power);
}

/* For a number that is not negative. */
wide exponential_less_one(wide x)
{
    wide power = product(x, LOG2_E);
    if (power.exponent > 0)
        return difference(exponential(x), ONE);
    return product(power, normalized(POLYNOMIAL(POWER, fraction_of(power), false), 1, false));
}

/* 2^(x * factor), for a factor of two words and a power of two. */
INLINE real exponential_in(real x, word high, word low, int scale)
{
    if (!is_finite(x))
        return is_infinite(x) && has_sign(x) ? 0 : x;
    struct power power = {};
    add_product(&power, scaled(widen(x), scale), high, low);
    return narrow(two_to(&power));
}

real NAME(exp)(real x)
{
    return USES_HARDWARE && exponential_in_hardware(x, &x) ? x : exponential_in(x, HALF_LOG2_E, HALF_LOG2_E_LOW, 1);
}
real NAME(exp2)(real x) { return exponential_in(x, TOP, 0, 1); }
real NAME(exp10)(real x) { return exponential_in(x, QUARTER_LOG2_10, QUARTER_LOG2_10_LOW, 2); }

real NAME(expm1)(real x)
{
    if (is_no_number(x) || (is_infinite(x) && !has_sign(x)))
        return x;
    wide rise = exponential_less_one(widen(absolute(x)));
    return narrow_as(has_sign(x) ? quotient_of(rise, sum(rise, ONE)) : rise, x);
}

real NAME(sinh)(real x)
{
    if (!is_finite(x))
        return x;
    wide rise = exponential_less_one(widen(absolute(x)));
    return narrow_as(scaled(sum(rise, quotient_of(rise, sum(rise, ONE))), -1), x);
}

real NAME(cosh)(real x)
{
    if (!is_finite(x))
        return absolute(x);
    wide growth = exponential(widen(absolute(x)));
    return narrow(scaled(sum(growth, quotient_of(ONE, growth)), -1));
}

real NAME(tanh)(real x)
{
    if (is_no_number(x))
        return x;
    wide rise = exponential_less_one(scaled(widen(absolute(x)), 1));
    return narrow_as(quotient_of(rise, sum(rise, TWO)), x);
}

/* atanh(s) - s, for |s| up to 0.172. The logarithm of m is twice atanh((m - 1) / (m + 1)). */
wide area_tail(wide s)
{
    wide square = product(s, s);
    return product(product(s, square), normalized(POLYNOMIAL(LOGARITHM, fraction_of(square), false), 0, false));
}

/* Scales a positive number to between sqrt(1/2) and sqrt(2), and returns the power of two that it took out. */
INLINE int center(wide *x)
{
    const uint32_t root_of_half = 0xb504f334;
    int power = x->exponent - ((uint32_t)sign_of(x->mantissa) < root_of_half);
    x->exponent -= power;
    return power;
}

INLINE wide twice_area(wide numerator, wide denominator)
{
    wide s = quotient_of(numerator, denominator);
    return scaled(sum(s, area_tail(s)), 1);
}

wide logarithm(wide x)
{
    int power = center(&x);
    return sum(product(whole_number(power), WIDE(LN_2, 0)), twice_area(difference(x, ONE), sum(x, ONE)));
}

wide logarithm_of_one_plus(wide x) { return x.exponent <= -2 ? twice_area(x, sum(x, TWO)) : logarithm(sum(x, ONE)); }

/* The natural logarithm, times a constant. */
real logarithm_in(real x, word factor, int scale)
{
    if (is_zero(x))
        return pole_error(true);
    if (has_sign(x) && !is_no_number(x))
        return domain_error();
    return is_finite(x) ? narrow(product(logarithm(widen(x)), WIDE(factor, scale))) : x;
}

real NAME(log)(real x) { return USES_HARDWARE && logarithm_in_hardware(x, &x) ? x : logarithm_in(x, TOP, 1); }
real NAME(log2)(real x) { return logarithm_in(x, HALF_LOG2_E, 1); }
real NAME(log10)(real x) { return logarithm_in(x, TWICE_LOG10_E, -1); }

real NAME(log1p)(real x)
{
    if (has_sign(x) && !is_below(x, 0) && !is_no_number(x))
        return is_unit(x) ? pole_error(true) : domain_error();
    return is_finite(x) ? narrow_as(logarithm_of_one_plus(widen(x)), x) : x;
}

real NAME(asinh)(real x)
{
    if (!is_finite(x))
        return x;
    wide size = widen(absolute(x)), square = product(size, size);
    return narrow_as(logarithm_of_one_plus(sum(size, quotient_of(square, sum(ONE, root(sum(ONE, square)))))), x);
}

real NAME(acosh)(real x)
{
    if ((has_sign(x) || is_below(x, 0)) && !is_no_number(x))
        return domain_error();
    if (!is_finite(x))
        return x;
    wide excess = difference(widen(x), ONE);
    return narrow(logarithm_of_one_plus(sum(excess, root(product(excess, sum(excess, TWO))))));
}

real NAME(atanh)(real x)
{
    if (!is_below(x, 0))
        return is_no_number(x) ? x : is_unit(x) ? pole_error(has_sign(x)) : domain_error();
    wide size = widen(absolute(x));
    return narrow_as(scaled(logarithm_of_one_plus(quotient_of(scaled(size, 1), difference(ONE, size))), -1), x);
}

real NAME(cbrt)(real x)
{
    if (!is_finite(x) || is_zero(x))
        return x;
    wide size = widen(absolute(x));
    int whole = size.exponent / 3;
    struct power power = {.whole = whole};
    add_natural(&power, quotient_of(logarithm(scaled(size, -3 * whole)), whole_number(3)));
    return narrow_as(two_to(&power), x);
}

/* y * log2(x) needs more bits than a word has, since its whole part takes some. So it is summed from terms of which the
   large ones are exact: y times the power of two in x, and y times the first few bits of the series' argument. */
INLINE wide raised(wide x, wide y)
{
    enum { EXACT_BITS = GUARD_BITS - 2, BEYOND_RANGE = 13 };
    wide twos = whole_number(center(&x)), numerator = difference(x, ONE), denominator = sum(x, ONE);
    wide s = quotient_of(numerator, denominator), head = s;
    head.mantissa &= ~((word)-1 >> EXACT_BITS);
    wide rest = quotient_of(difference(numerator, product(head, denominator)), denominator);

    /* The logarithm of the rest of x cannot cancel more than half of this. */
    wide largest = product(y, twos.mantissa ? twos : s);
    struct power power = {};
    if (largest.exponent > BEYOND_RANGE) {
        add_term(&power, largest);
    } else {
        add_term(&power, product(y, twos));
        add_natural(&power, scaled(product(y, head), 1));
        add_natural(&power, scaled(product(y, sum(rest, area_tail(sum(head, rest)))), 1));
    }
    return two_to(&power);
}

real NAME(pow)(real x, real y)
{
    if (is_zero(y) || (is_unit(x) && (!has_sign(x) || is_infinite(y))))
        return 1;
    if (is_no_number(x) || is_no_number(y))
        return NAN;
    wide exponent = widen(y);
    /* The bit of y that is worth 1, and those below it. */
    word low = exponent.exponent > WIDTH ? 0 : exponent.exponent > 0 ? exponent.mantissa << (exponent.exponent - 1) : 1;
    bool is_whole = !(low << 1), is_negative = has_sign(x) && low == TOP;
    if (!is_finite(x) || is_zero(x) || !is_finite(y)) {
        if (is_below(x, 0) != has_sign(y))
            return is_negative ? -(real)0 : 0;
        return is_zero(x) && is_finite(y) ? pole_error(is_negative) : is_negative ? -INFINITY : INFINITY;
    }
    if (has_sign(x) && !is_whole)
        return domain_error();
    wide result = raised(widen(absolute(x)), exponent);
    return finish(result.mantissa, result.exponent, is_negative);
}
