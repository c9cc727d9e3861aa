/* What the mathematical functions of every type share. The includer defines `real` and SUFFIX. */

#pragma once

#include <errno.h>
#include <math.h>

#include "support/common.h"

#define NAME(name) JOIN(name, SUFFIX, )
#define BUILTIN(name) JOIN(__builtin_, name, SUFFIX)
#define SHARED(name) JOIN(__rcc_, name, SUFFIX)

/* For hardware and software alike, these take no call. */
#define absolute(x) BUILTIN(fabs)(x)
#define with_sign(x, y) BUILTIN(copysign)(x, y)

INLINE real domain_error(void)
{
    errno = EDOM;
    raise_flags(INVALID);
    return NAN;
}

INLINE real pole_error(bool is_negative)
{
    errno = ERANGE;
    raise_flags(DIVISION_BY_ZERO);
    return is_negative ? -INFINITY : INFINITY;
}

/* To an integer, in a mode of fcsr's. */
real SHARED(round)(real x, int mode);

/* The remainder of finite numbers, and the low bits of the quotient, which is rounded toward zero or to nearest. */
real SHARED(remainder)(real x, real y, int mode, unsigned *quotient);

/* Multiplies mantissa * 2^exponent by 2/pi, modulo 4. The mantissa has `count` limbs, and the result three times as
   many, of which the top two bits are before the point. The table's earlier bits add only multiples of 4, and its later
   ones too little to matter. */
INLINE void to_quadrants(uint32_t *result, const uint32_t *mantissa, int count, int exponent, const uint32_t *table)
{
    int length = 3 * count, last = exponent + 32 * length - 2, index = last >> 5, shift = last & 31;
    for (int place = 0; place < length; place++)
        result[place] = 0;
    uint32_t later = table[index];
#if FOR_SPEED
#pragma GCC unroll 6
#endif
    for (int place = 0; place < length; place++) {
        uint32_t earlier = --index >= 0 ? table[index] : 0;
        uint32_t factor = earlier << shift | later >> 1 >> (31 - shift), carry = 0;
        later = earlier;
        if (!HAS_MULTIPLY && !factor)
            continue;
        int limb = 0;
        for (; limb < count && place + limb < length; limb++) {
            uint64_t sum = (uint64_t)factor * mantissa[limb] + result[place + limb] + carry;
            result[place + limb] = sum, carry = sum >> 32;
        }
        if (place + limb < length)
            result[place + limb] = carry;
    }
}
