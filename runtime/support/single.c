/* Arithmetic on `float`. */

#define WIDTH 32
#include "support/arithmetic.h"

enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023, DOUBLE_SPECIAL_EXPONENT = 2047 };

double __extendsfdf2(float value)
{
    word bits = bits_of(value), mantissa = 0;
    int exponent = 0;
    if (UNLIKELY(exponent_of(bits) == SPECIAL_EXPONENT)) {
        exponent = DOUBLE_SPECIAL_EXPONENT;
        if (is_nan(bits))
            bits = bits_of(no_number(is_signaling(bits))), mantissa = TOP >> 1;
    } else if (LIKELY(magnitude_of(bits))) {
        mantissa = unpack(bits, &exponent);
        exponent += DOUBLE_BIAS - BIAS;
    }
    uint64_t head = (bits & TOP) | exponent << (DOUBLE_FRACTION_BITS - 32);
    return BIT_CAST(double, head << 32 | (uint64_t)(mantissa << 1) << (DOUBLE_FRACTION_BITS - 32));
}

float __truncdfsf2(double value)
{
    uint64_t bits = BIT_CAST(uint64_t, value), fraction = bits << (64 - DOUBLE_FRACTION_BITS);
    sign_bit sign = bits >> 32;
    int exponent = bits >> DOUBLE_FRACTION_BITS & DOUBLE_SPECIAL_EXPONENT;
    if (UNLIKELY(exponent == DOUBLE_SPECIAL_EXPONENT))
        return fraction ? no_number(!(fraction >> 63)) : from_bits(sign_mask(sign) | INFINITE);
    if (UNLIKELY(!(bits << 1)))
        return from_bits(sign);
    /* A subnormal double is too small for its leading one to matter. */
    return pack_quickly(TOP | fraction >> 33 | (fraction << 31 != 0), exponent - DOUBLE_BIAS + BIAS, sign);
}
