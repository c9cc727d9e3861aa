/* The arithmetic of wide.h, and the exact functions that work on the bits of a `float` or a `double`. */

#include "libc/math/wide.h"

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

INLINE uint32_t high_product(uint32_t left, uint32_t right) { return (uint64_t)left * right >> 32; }

/* The excess of a square, with 62 bits after its point, over that of a nearly right root with `bits`. */
INLINE int64_t excess(uint64_t square, uint64_t root, int bits)
{
    return (2 * bits > 62 ? square << (2 * bits - 62) : square >> (62 - 2 * bits)) - root * root;
}

/* Adds up to 24 bits to a root, by a step of Newton's. `inverse` is near 2^31 over the root. */
INLINE uint64_t refined(uint64_t square, uint64_t root, int bits, int more, int32_t inverse)
{
    return (root << more) + ((int64_t)(int32_t)(excess(square, root, bits) >> (bits - 25)) * inverse >> (57 - more));
}

/* Newton's method finds the reciprocal of the root, which needs no division. `bits` are those after the point. */
INLINE word root_by_multiplying(word mantissa, bool is_doubled, int bits)
{
    /* 2^8 / sqrt(x) in the middle of each eighth from 1 to 4. */
    static const unsigned char estimates[] = {
        248, 235, 223, 214, 205, 197, 190, 184, 178, 173, 168, 164,
        160, 156, 153, 149, 146, 143, 141, 138, 136, 133, 131, 129,
    };
    uint64_t square = (uint64_t)mantissa << (64 - WIDTH) >> !is_doubled;
    uint32_t top = square >> 32, inverse = (uint32_t)estimates[(top >> 27) - 8] << 23;
#pragma GCC unroll 3
    for (int turn = 0; turn < 3; turn++) {
        int32_t shortfall = (1 << 29) - high_product(high_product(top, inverse) << 1, inverse);
        inverse += (int64_t)(int32_t)inverse * shortfall >> 30;
        inverse -= inverse >> 31 ? inverse - INT32_MAX : 0;
    }
    uint64_t root = high_product(top, inverse) >> (bits < 29 ? 29 - bits : 0);
    if (bits > 29)
        root = refined(square, root, 29, 24, inverse);
    if (bits > 53)
        root = refined(square, root, 53, bits - 53, inverse);
    int64_t rest = excess(square, root, bits);
    for (; rest < 0; root--)
        rest += 2 * root - 1;
    for (; (uint64_t)rest > 2 * root; root++)
        rest -= 2 * root + 1;
    return (word)root << (WIDTH - 1 - bits) | (rest != 0);
}

/* The square root of an unpacked mantissa, or of twice it, to `bits` bits and a sticky one. */
INLINE word root_sticky(word mantissa, bool is_doubled, int bits)
{
    return FOR_SPEED && HAS_MULTIPLY ? root_by_multiplying(mantissa, is_doubled, bits - 1)
                                     : root_by_bits(mantissa, is_doubled, bits);
}

/* With 1 in the word's third bit, `rest` is the square's excess over that of the root so far, scaled. */
word root_by_bits(word mantissa, bool is_doubled, int bits)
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
    if (!FOR_SPEED || (signed_word)mantissa >= 0)
        mantissa = normalize(mantissa, &exponent);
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
    enum { ROOT_BITS = WIDTH == 32 ? 30 : 60 };
    if (!square.mantissa)
        return square;
    return WIDE(root_sticky(square.mantissa, !(square.exponent & 1), ROOT_BITS), (square.exponent + 1) >> 1);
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
    return pack_quickly(root_sticky(mantissa, !(exponent & 1), FRACTION_BITS + 2), (exponent + BIAS) >> 1, 0);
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

INLINE real round_here(real x, int mode)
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

real SHARED(round)(real x, int mode) { return round_here(x, mode); }

#if FOR_SPEED
#define rounded round_here
#endif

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
