/* The arithmetic of wide.h, and the exact functions that work on the bits of a `float` or a `double`. */

#include "libc/math/wide.h"

#if (defined __riscv_flen && __riscv_flen >= WIDTH) || defined __riscv_zdinx || (defined __riscv_zfinx && WIDTH == 32)
#define HAS_FUSED 1
#else
#define HAS_FUSED 0
#endif

real finish(word mantissa, int exponent, bool is_negative)
{
    real result = normalize_and_pack(mantissa, exponent + BIAS - 1, -is_negative);
    if (UNLIKELY(!is_finite(result) || (is_zero(result) && mantissa)))
        errno = ERANGE;
    return result;
}

word polynomial(word argument, const word *coefficients, int count, bool alternates)
{
    word value = *coefficients;
#pragma GCC unroll 1
    while (--count) {
        value = multiply_high(value, argument);
        value = alternates ? *++coefficients - value : *++coefficients + value;
    }
    return value;
}

/* A bit a turn. With 1 in the word's third bit, `rest` is the square's excess over that of the root so far, scaled. */
word root_sticky(word mantissa, bool is_doubled, int bits)
{
    word rest = is_doubled ? mantissa >> 1 : mantissa >> 2, twice_root = 0;
    for (word bit = TOP >> 2; bits--; bit >>= 1, rest <<= 1) {
        word trial = twice_root | bit;
        if (rest >= trial)
            rest -= trial, twice_root |= bit << 1;
    }
    return twice_root << 1 | (rest != 0);
}

wide normalized(word mantissa, int exponent, bool is_negative)
{
    if (!mantissa)
        return (wide){0, EXPONENT_OF_ZERO, is_negative};
    for (; (signed_word)mantissa >= 0; exponent--)
        mantissa <<= 1;
    return (wide){mantissa, exponent, is_negative};
}

wide widen(real x)
{
    int exponent = exponent_of(bits_of(x));
    word mantissa = bits_of(x) << GUARD_BITS;
    return normalized(exponent ? mantissa | TOP : mantissa << 1, exponent - BIAS + 1, has_sign(x));
}

wide sum(wide large, wide small)
{
    if (large.exponent < small.exponent || (large.exponent == small.exponent && large.mantissa < small.mantissa))
        SWAP(large, small);
    word addend = shifted(small.mantissa, large.exponent - small.exponent), mantissa = large.mantissa;
    if (large.is_negative != small.is_negative)
        mantissa -= addend;
    else if ((mantissa += addend) < addend)
        mantissa = mantissa >> 1 | TOP, large.exponent++;
    return normalized(mantissa, large.exponent, large.is_negative && mantissa);
}

wide product(wide left, wide right)
{
    word low, high = multiply_whole(left.mantissa, right.mantissa, &low);
    int exponent = left.exponent + right.exponent;
    if ((signed_word)high >= 0)
        high = high << 1 | low >> (WIDTH - 1), exponent--;
    return (wide){high, high ? exponent : EXPONENT_OF_ZERO, left.is_negative != right.is_negative};
}

wide quotient_of(wide dividend, wide divisor)
{
    word mantissa = divide_sticky(dividend.mantissa >> 2, divisor.mantissa >> 2);
    return normalized(mantissa, dividend.exponent - divisor.exponent + 1, dividend.is_negative != divisor.is_negative);
}

wide root(wide square)
{
    return normalized(root_sticky(square.mantissa, !(square.exponent & 1), WIDTH - 2), (square.exponent + 1) >> 1, false);
}

real NAME(sqrt)(real x)
{
    if (has_sign(x) && !is_zero(x) && !is_no_number(x))
        return domain_error();
#if HAS_FUSED && defined __riscv_fsqrt
    return BUILTIN(sqrt)(x);
#else
    if (!is_finite(x) || is_zero(x))
        return x;
    int exponent;
    word mantissa = unpack(bits_of(x), &exponent);
    return pack(root_sticky(mantissa, !(exponent & 1), FRACTION_BITS + 2), (exponent + BIAS) >> 1, 0);
#endif
}

real NAME(scalbn)(real x, int power)
{
    enum { BEYOND_RANGE = 4 * BIAS };
    if (!is_finite(x) || is_zero(x))
        return x;
    int exponent;
    word mantissa = unpack(bits_of(x), &exponent);
    power = power < -BEYOND_RANGE ? -BEYOND_RANGE : power > BEYOND_RANGE ? BEYOND_RANGE : power;
    return finish(mantissa, exponent - BIAS + 1 + power, has_sign(x));
}

real NAME(frexp)(real x, int *power)
{
    *power = 0;
    if (!is_finite(x) || is_zero(x))
        return x;
    word fraction = unpack(bits_of(x), power) << 1 >> (GUARD_BITS + 1);
    *power -= BIAS - 1;
    return from_bits((bits_of(x) & TOP) | (word)(BIAS - 1) << FRACTION_BITS | fraction);
}

real SHARED(round)(real x, int mode)
{
    const word one = (word)BIAS << FRACTION_BITS, half = one - HIDDEN;
    word bits = bits_of(x);
    int power = exponent_of(bits) - BIAS;
    if (power >= FRACTION_BITS)
        return x;
    if (power < 0) {
        /* In quarters, with a sticky bit. */
        unsigned quarters = !is_zero(x) + (magnitude_of(bits) >= half) + (magnitude_of(bits) > half);
        return from_bits((bits & TOP) | (quarters + ROUNDING_BIAS(mode, has_sign(x), 0, 2) >= 4 ? one : 0));
    }
    /* The bias is odd, so the exponent's low bit stands for the leading one. */
    word unit = HIDDEN >> power;
    return from_bits((bits + ROUNDING_BIAS(mode, has_sign(x), (bits & unit) != 0, unit >> 1)) & -unit);
}

real SHARED(remainder)(real x, real y, int mode, unsigned *quotient)
{
    int exponent, unit;
    word rest = unpack(bits_of(x), &exponent) >> 2, divisor = unpack(bits_of(y), &unit) >> 2;
    if (exponent < unit - 1)
        return x;
    bool is_negative = has_sign(x);
    unsigned bits = 0;
    /* It ends with twice the remainder. */
    for (; exponent >= unit; exponent--, rest <<= 1) {
        bits <<= 1;
        if (rest >= divisor)
            rest -= divisor, bits |= 1;
    }
    if (mode == TO_NEAREST && rest + (bits & 1) > divisor)
        rest = 2 * divisor - rest, is_negative = !is_negative, bits++;
    *quotient = bits;
    return normalize_and_pack(rest, exponent + 2, -is_negative);
}

#include "libc/math/exact.h"
