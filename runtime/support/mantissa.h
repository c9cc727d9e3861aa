/* One binary format of at most 64 bits, and arithmetic on its mantissas. The includer defines WIDTH as 32 or 64.

   A `word` is as wide as the format. An unpacked mantissa has its leading one in the word's top bit, which leaves guard
   bits below it. The lowest is *sticky*: it is set if anything beyond it is, which is all that rounding needs. */

#pragma once

#include "support/common.h"

#if WIDTH == 32
typedef float real;
typedef uint32_t word;
typedef int32_t signed_word;
#define MODE sf
#define SUFFIX f
enum { FRACTION_BITS = 23 };
#else
typedef double real;
typedef uint64_t word;
typedef int64_t signed_word;
#define MODE df
#define SUFFIX
enum { FRACTION_BITS = 52 };
#endif

enum {
    GUARD_BITS = WIDTH - 1 - FRACTION_BITS,
    /* The exponent field is as wide as the guard bits are. */
    SPECIAL_EXPONENT = (1 << GUARD_BITS) - 1,
    BIAS = SPECIAL_EXPONENT / 2,
};

#define TOP ((word)1 << (WIDTH - 1))
#define HIDDEN ((word)1 << FRACTION_BITS)
#define INFINITE ((word)SPECIAL_EXPONENT << FRACTION_BITS)
#define QUIET (HIDDEN >> 1)

/* A sign is the top bit of 32, whatever the others are. */
typedef int32_t sign_bit;

#define INTERNAL(name) JOIN(__rcc_, name##_, MODE)
#define pack INTERNAL(pack)
#define normalize_and_pack INTERNAL(normalize_and_pack)
#define shift_sticky INTERNAL(shift_sticky)
#define multiply_by_digits INTERNAL(multiply_by_digits)
#define divide_sticky INTERNAL(divide_sticky)

real pack(word mantissa, int exponent, sign_bit sign);
real normalize_and_pack(word mantissa, int exponent, sign_bit sign);
word shift_sticky(word mantissa, unsigned count);
word multiply_by_digits(word multiplicand, word multiplier);
word divide_sticky(word dividend, word divisor);

INLINE word bits_of(real value) { return BIT_CAST(word, value); }
INLINE real from_bits(word bits) { return BIT_CAST(real, bits); }
INLINE sign_bit sign_of(word bits) { return bits >> (WIDTH - 32); }
INLINE word sign_mask(sign_bit sign) { return (word)((uint32_t)sign >> 31) << (WIDTH - 1); }
INLINE int exponent_of(word bits) { return (uint32_t)sign_of(bits) << 1 >> (32 - GUARD_BITS); }
INLINE word magnitude_of(word bits) { return bits & ~TOP; }
INLINE bool is_nan(word bits) { return magnitude_of(bits) > INFINITE; }
INLINE bool is_signaling(word bits) { return is_nan(bits) && !(bits & QUIET); }
INLINE bool is_normal_exponent(int exponent) { return (unsigned)exponent - 1 < SPECIAL_EXPONENT - 1; }

/* Every result that is no number is the canonical one, as in hardware. */
INLINE real no_number(bool is_invalid)
{
    if (is_invalid)
        raise_flags(INVALID);
    return from_bits(INFINITE | QUIET);
}

/* The mantissa of a finite number other than zero. A subnormal one gets an exponent below 1. */
INLINE word unpack(word bits, int *exponent)
{
    word mantissa = bits << GUARD_BITS;
    if (UNLIKELY(!(*exponent = exponent_of(bits))))
        while ((signed_word)(mantissa <<= 1) >= 0)
            --*exponent;
    return mantissa | TOP;
}

/* Shifts a mantissa that is not zero until its top bit is set. */
INLINE word normalize(word mantissa, int *exponent)
{
#if FOR_SPEED || defined __riscv_zbb
    int count = LEADING_ZEROS(mantissa);
    *exponent -= count;
    return mantissa << count;
#else
    for (; (signed_word)mantissa >= 0; --*exponent)
        mantissa <<= 1;
    return mantissa;
#endif
}

INLINE word shift_sticky_here(word mantissa, unsigned count)
{
    if (count >= WIDTH)
        return mantissa != 0;
    word kept = mantissa >> count;
    return kept | (kept << count != mantissa);
}

/* Rounds a mantissa whose exponent is in range. A carry out of it raises the exponent, perhaps to infinity's. */
INLINE real round_in_range(word mantissa, int exponent, sign_bit sign)
{
    const unsigned half = 1 << (GUARD_BITS - 1), dropped = mantissa & (2 * half - 1);
    word bits = mantissa >> GUARD_BITS;
    int mode = rounding_mode();
    bits += (dropped + ROUNDING_BIAS(mode, sign < 0, (unsigned)bits & 1, half)) >> GUARD_BITS;
    bits += (word)(uint32_t)(exponent - 1) << FRACTION_BITS;
    if (dropped)
        raise_flags(bits == INFINITE ? INEXACT | OVERFLOW : INEXACT);
    return from_bits(bits | sign_mask(sign));
}

INLINE real pack_quickly(word mantissa, int exponent, sign_bit sign)
{
    if (FOR_SPEED && LIKELY(is_normal_exponent(exponent)))
        return round_in_range(mantissa, exponent, sign);
    return pack(mantissa, exponent, sign);
}

/* Returns the high word of a product. */
INLINE word multiply_whole(word left, word right, word *low)
{
#if WIDTH == 32
    uint64_t product = (uint64_t)left * right;
    *low = product;
    return product >> 32;
#elif __riscv_xlen == 64
    unsigned __int128 product = (unsigned __int128)left * right;
    *low = product;
    return product >> 64;
#else
    uint32_t left_low = left, left_high = left >> 32, right_low = right, right_high = right >> 32;
    uint64_t lowest = (uint64_t)left_low * right_low;
    uint64_t middle = (uint64_t)left_high * right_low + (lowest >> 32);
    uint64_t other = (uint64_t)left_low * right_high + (uint32_t)middle;
    *low = other << 32 | (uint32_t)lowest;
    return (uint64_t)left_high * right_high + (middle >> 32) + (other >> 32);
#endif
}

/* Without a multiplier, products are made from digits of this many bits. */
enum { DIGIT_BITS = FOR_SPEED ? 4 : 1 };

/* The high word of the product of two unpacked mantissas, with a sticky bit. */
INLINE word multiply_sticky(word left, word right)
{
    if (!HAS_MULTIPLY)
        return multiply_by_digits(left >> DIGIT_BITS, right);
    word low, high = multiply_whole(left, right, &low);
    return high | (low != 0);
}

/* The high word of any product, to within three units. */
INLINE word multiply_high(word left, word right)
{
    if (!HAS_MULTIPLY) {
        word product = multiply_by_digits(left >> DIGIT_BITS, right);
        for (int bit = 1; bit < DIGIT_BITS; bit++)
            if (left & 1u << bit)
                product += (uint32_t)sign_of(right) >> (32 - bit);
        return product;
    }
#if WIDTH > __riscv_xlen
    uint32_t left_low = left, left_high = left >> 32, right_low = right, right_high = right >> 32;
    return (uint64_t)left_high * right_high + ((uint64_t)left_high * right_low >> 32)
           + ((uint64_t)left_low * right_high >> 32);
#else
    word low;
    return multiply_whole(left, right, &low);
#endif
}

/* 2^63 / (divisor + 1) from below, to 28 bits: the divider gives half of them, and a step of Newton's the rest. */
INLINE uint32_t reciprocal(uint32_t divisor)
{
    uint32_t estimate = UINT32_MAX / ((divisor >> 16) + 1) << 15;
    uint32_t shortfall = ((1ull << 63) - (uint64_t)estimate * divisor - estimate) >> 17;
    return estimate + (uint32_t)((uint64_t)estimate * shortfall >> 46);
}

/* A quotient of `bits` bits, of which the top one is worth 1, in the top of a word that has a sticky bit. The divisor's
   leading one is the word's third bit, and the dividend is less than twice the divisor. */
INLINE word divide_sticky_here(word rest, word divisor, int bits)
{
    word quotient = 0;
    if (FOR_SPEED && HAS_DIVIDE) {
        /* Each digit is a little too small, and the next makes up for it. */
        enum { MOST_BITS = 27 };
        uint32_t inverse = reciprocal(divisor << 2 >> (WIDTH - 32));
#pragma GCC unroll 3
        for (int left = bits - 1; left > 0; left -= MOST_BITS) {
            int step = left < MOST_BITS ? left : MOST_BITS;
            uint32_t digit = (uint32_t)((uint64_t)(uint32_t)sign_of(rest) * inverse >> 32) >> (29 - step);
            rest = (rest << step) - digit * divisor;
            quotient = (quotient << step) + digit;
        }
        for (; rest >= divisor; rest -= divisor)
            quotient++;
        return quotient << (WIDTH - bits) | (rest != 0);
    }
#if FOR_SPEED
#pragma GCC unroll 5
#endif
    for (int turn = 0; turn < (FOR_SPEED ? bits : WIDTH); turn++) {
        quotient <<= 1;
        if (rest >= divisor)
            rest -= divisor, quotient |= 1;
        rest <<= 1;
    }
    return quotient << (FOR_SPEED ? WIDTH - bits : 0) | (rest != 0);
}
