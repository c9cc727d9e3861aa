/* The compiler's routines for one format of mantissa.h. They round correctly, subnormal numbers included. */

#include "support/mantissa.h"

#define ROUTINE(before, after) JOIN(__##before, MODE, after)

word shift_sticky(word mantissa, unsigned count)
{
    if (FOR_SPEED || WIDTH <= __riscv_xlen)
        return shift_sticky_here(mantissa, count);
    for (count = count < WIDTH ? count : WIDTH; count; count--)
        mantissa = mantissa >> 1 | (mantissa & 1);
    return mantissa;
}

word divide_sticky(word dividend, word divisor)
{
    return divide_sticky_here(dividend, divisor, WIDTH);
}

/* The product over 2^(WIDTH - DIGIT_BITS), with a sticky bit. The multiplicand has a digit of leading zeros. */
word multiply_by_digits(word multiplicand, word multiplier)
{
    enum { DIGITS = 1 << DIGIT_BITS };
    word product = 0;
    unsigned dropped = 0;
    if (!FOR_SPEED) {
        for (int turn = 0; turn < WIDTH; turn++, multiplier >>= 1) {
            dropped |= product;
            product >>= 1;
            if (multiplier & 1)
                product += multiplicand;
        }
        return product | (dropped & 1);
    }
    word multiples[DIGITS];
    multiples[0] = 0;
#pragma GCC unroll 16
    for (int digit = 1; digit < DIGITS; digit++)
        multiples[digit] = digit & 1 ? multiples[digit - 1] + multiplicand : multiples[digit / 2] << 1;
#pragma GCC unroll 16
    for (int place = 0; place < WIDTH; place += DIGIT_BITS) {
        dropped |= product;
        product = (product >> DIGIT_BITS) + multiples[multiplier >> place & (DIGITS - 1)];
    }
    return product | (dropped % DIGITS != 0);
}

/* The number nearest to an unpacked mantissa with any biased exponent. */
real pack(word mantissa, int exponent, sign_bit sign)
{
    if (UNLIKELY(exponent >= SPECIAL_EXPONENT)) {
        /* Just short of infinity, so that the rounding mode decides. */
        mantissa = -1, exponent = SPECIAL_EXPONENT - 1;
        raise_flags(OVERFLOW);
    } else if (UNLIKELY(exponent <= 0)) {
        /* A result is tiny if it would be even after rounding to the full precision. */
        bool is_tiny =
            HAS_FLOAT_STATUS && (exponent < 0 || exponent_of(bits_of(round_in_range(mantissa, 1, sign))) == 1);
        mantissa = shift_sticky(mantissa, 1 - exponent), exponent = 1;
        if (is_tiny && mantissa << (WIDTH - GUARD_BITS))
            raise_flags(UNDERFLOW);
    }
    return round_in_range(mantissa, exponent, sign);
}

/* As `pack`, for a mantissa that may have leading zeros, or be zero. */
real normalize_and_pack(word mantissa, int exponent, sign_bit sign)
{
    if (!mantissa)
        return from_bits(sign_mask(sign));
    mantissa = normalize(mantissa, &exponent);
    return pack_quickly(mantissa, exponent, sign);
}

INLINE real add(word large, word small)
{
    if (magnitude_of(large) < magnitude_of(small))
        SWAP(large, small);
    sign_bit sign = sign_of(large);
    bool subtracts = (sign ^ sign_of(small)) < 0;
    int exponent = exponent_of(large), small_exponent = exponent_of(small);
    if (UNLIKELY(exponent == SPECIAL_EXPONENT)) {
        if (is_nan(large))
            return no_number(is_signaling(large) || is_signaling(small));
        return subtracts && small_exponent == SPECIAL_EXPONENT ? no_number(true) : from_bits(large);
    }
    /* One bit is left for a carry. A subnormal number lacks the leading one, and counts as having the exponent 1. */
    large <<= GUARD_BITS, small <<= GUARD_BITS;
    if (LIKELY(small_exponent)) {
        large = (large | TOP) >> 1, small = (small | TOP) >> 1;
    } else if (exponent) {
        large = (large | TOP) >> 1;
    }
    unsigned distance = exponent - small_exponent;
    if (!FOR_SPEED)
        small = shift_sticky(small, distance);
    else
        small = distance < GUARD_BITS ? small >> distance : shift_sticky_here(small, distance);
    if (subtracts) {
        large -= small;
        if (UNLIKELY(!large))
            sign = -(rounding_mode() == DOWNWARD);
    } else {
        large += small;
    }
    if (FOR_SPEED && LIKELY(large >> (WIDTH - 3))) {
        if ((signed_word)large < 0)
            exponent++;
        else if ((signed_word)(large <<= 1) >= 0)
            large <<= 1, exponent--;
        return pack_quickly(large, exponent, sign);
    }
    if (FOR_SPEED && large) {
        large = normalize(large, &exponent);
        return pack_quickly(large, exponent + 1, sign);
    }
    return normalize_and_pack(large, exponent + 1, sign);
}

real ROUTINE(add, 3)(real left, real right) { return add(bits_of(left), bits_of(right)); }
real ROUTINE(sub, 3)(real left, real right) { return ROUTINE(add, 3)(left, from_bits(bits_of(right) ^ TOP)); }
real ROUTINE(neg, 2)(real value) { return from_bits(bits_of(value) ^ TOP); }

/* Whether a number is zero, infinite or no number. */
INLINE bool is_extreme(word bits) { return exponent_of(bits) == SPECIAL_EXPONENT || !magnitude_of(bits); }

INLINE bool are_normal(word left, word right)
{
    return is_normal_exponent(exponent_of(left)) && is_normal_exponent(exponent_of(right));
}

real INTERNAL(extreme_product)(word left, word right, bool divides);

/* The product or the quotient of two numbers of which one is extreme. */
real INTERNAL(extreme_product)(word left, word right, bool divides)
{
    word sign = (left ^ right) & TOP;
    left = magnitude_of(left), right = magnitude_of(right);
    if (left > INFINITE || right > INFINITE)
        return no_number(is_signaling(left) || is_signaling(right));
    /* This stands for the reciprocal: zero and infinity change places, and what is between stays so. */
    if (divides)
        right = INFINITE - right;
    if (left < right) {
        if (divides && left && right == INFINITE)
            raise_flags(DIVISION_BY_ZERO);
        SWAP(left, right);
    }
    if (left != INFINITE)
        return from_bits(sign);
    return right ? from_bits(sign | INFINITE) : no_number(true);
}

/* The exponents and mantissas of two operands, or a return with the result if one is extreme. */
#define UNPACK_FACTORS(divides) \
    word left = bits_of(first), right = bits_of(second); \
    sign_bit sign = sign_of(left) ^ sign_of(right); \
    int left_exponent = exponent_of(left), right_exponent = exponent_of(right); \
    if (FOR_SPEED && LIKELY(are_normal(left, right))) \
        left = left << GUARD_BITS | TOP, right = right << GUARD_BITS | TOP; \
    else if (is_extreme(left) || is_extreme(right)) \
        return INTERNAL(extreme_product)(left, right, divides); \
    else \
        left = unpack(left, &left_exponent), right = unpack(right, &right_exponent)

real ROUTINE(mul, 3)(real first, real second)
{
    UNPACK_FACTORS(false);
    int exponent = left_exponent + right_exponent - BIAS + 1;
    word product = multiply_sticky(left, right);
    if (!FOR_SPEED)
        return normalize_and_pack(product, exponent, sign);
    if ((signed_word)product >= 0)
        product <<= 1, exponent--;
    return pack_quickly(product, exponent, sign);
}

real ROUTINE(div, 3)(real first, real second)
{
    UNPACK_FACTORS(true);
    int exponent = left_exponent - right_exponent + BIAS;
    left >>= 2, right >>= 2;
    if (!FOR_SPEED)
        return normalize_and_pack(divide_sticky_here(left, right, WIDTH), exponent, sign);
    if (left < right)
        left <<= 1, exponent--;
    return pack_quickly(divide_sticky_here(left, right, FRACTION_BITS + 2), exponent, sign);
}

int ROUTINE(unord, 2)(real left, real right) { return is_nan(bits_of(left)) || is_nan(bits_of(right)); }

/* Below, at or above zero as `first` is to `second`, and above if they are unordered. */
INLINE int compare(real first, real second, bool is_quiet)
{
    word left = bits_of(first), right = bits_of(second);
    if (UNLIKELY(is_nan(left) || is_nan(right))) {
        if (!is_quiet || is_signaling(left) || is_signaling(right))
            raise_flags(INVALID);
        return 1;
    }
    if (left == right || !magnitude_of(left | right))
        return 0;
    return ((signed_word)left < (signed_word)right) != (sign_of(left & right) < 0) ? -1 : 1;
}

int ROUTINE(le, 2)(real left, real right) { return compare(left, right, false); }
int ROUTINE(ge, 2)(real left, real right)
{
    return -(FOR_SPEED ? compare(right, left, false) : ROUTINE(le, 2)(right, left));
}
ALIAS(ROUTINE(lt, 2), ROUTINE(le, 2));
ALIAS(ROUTINE(cmp, 2), ROUTINE(le, 2));
ALIAS(ROUTINE(gt, 2), ROUTINE(ge, 2));
#if HAS_FLOAT_STATUS
int ROUTINE(eq, 2)(real left, real right) { return compare(left, right, true); }
ALIAS(ROUTINE(ne, 2), ROUTINE(eq, 2));
#else
ALIAS(ROUTINE(eq, 2), ROUTINE(le, 2));
ALIAS(ROUTINE(ne, 2), ROUTINE(le, 2));
#endif

/* Conversions with integers. One that is out of range gives the nearest that is in it. */
#define INTEGER_CONVERSIONS(mode, signed_type, unsigned_type) \
    INLINE real from_##mode(unsigned_type magnitude, sign_bit sign) \
    { \
        int exponent = BIAS + WIDTH - 1; \
        if (FOR_SPEED && sizeof magnitude == 4 && magnitude) { \
            /* It is in range, and a double holds it exactly. */ \
            int zeros = leading_zeros_32(magnitude); \
            word mantissa = (word)((uint32_t)magnitude << zeros) << (WIDTH - 32); \
            return round_in_range(mantissa, BIAS + 31 - zeros, sign); \
        } \
        if (sizeof magnitude > sizeof(word)) \
            for (; magnitude != (word)magnitude; exponent += 4) \
                magnitude = magnitude >> 4 | (magnitude % 16 != 0); \
        return normalize_and_pack(magnitude, exponent, sign); \
    } \
    real ROUTINE(floatun##mode, )(unsigned_type value) { return from_##mode(value, 0); } \
    real ROUTINE(float##mode, )(signed_type value) \
    { \
        return from_##mode(value < 0 ? -(unsigned_type)value : (unsigned_type)value, \
                           value >> (8 * sizeof value - 32)); \
    } \
    INLINE unsigned_type to_##mode(word bits, bool is_signed) \
    { \
        enum { BITS = 8 * sizeof(unsigned_type) }; \
        int power = exponent_of(bits) - BIAS; \
        unsigned_type negation = sign_of(bits) < 0 ? -1 : 0; \
        if (power < 0 || (negation && !is_signed)) \
            return 0; \
        if (power >= BITS - is_signed) \
            return (unsigned_type)-1 >> is_signed ^ negation; \
        word mantissa = bits << GUARD_BITS | TOP; \
        unsigned_type top = \
            BITS < WIDTH ? mantissa >> (WIDTH - BITS) % WIDTH : (unsigned_type)mantissa << (BITS - WIDTH) % BITS; \
        return (top >> (BITS - 1 - power) ^ negation) - negation; \
    } \
    signed_type ROUTINE(fix, mode)(real value) { return to_##mode(bits_of(value), true); } \
    unsigned_type ROUTINE(fixuns, mode)(real value) { return to_##mode(bits_of(value), false); }

INTEGER_CONVERSIONS(si, int32_t, uint32_t)
INTEGER_CONVERSIONS(di, int64_t, uint64_t)
#if __riscv_xlen == 64
INTEGER_CONVERSIONS(ti, __int128, unsigned __int128)
#endif
