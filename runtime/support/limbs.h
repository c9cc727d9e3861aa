/* Unsigned integers of any length, as arrays of 32-bit limbs with the lowest first, and floating-point numbers of any
   format on top of them. This is the small and slow way, for `long double`, `fma` and the reading of decimals. */

#pragma once

#include "support/common.h"

typedef uint32_t limb;

/* The number of bits up to the leading one. */
int __rcc_limbs_length(const limb *limbs, int count);
/* To the left; or with a negative distance to the right, where it says whether any ones were dropped. */
bool __rcc_limbs_shift(limb *limbs, int count, int distance);
/* Adds or subtracts, and returns the carry or the borrow. */
bool __rcc_limbs_add(limb *limbs, const limb *other, int count, bool subtracts);
int __rcc_limbs_compare(const limb *left, const limb *right, int count);
/* Multiplies and adds, and returns what does not fit. */
limb __rcc_limbs_scale(limb *limbs, int count, limb factor, limb addend);

/* A format is known by the bits of its fraction. */
enum { HALF = 10, SINGLE = 23, DOUBLE = 52, QUAD = 112 };

INLINE int exponent_bits(int format) { return format == HALF ? 5 : format == SINGLE ? 8 : format == DOUBLE ? 11 : 15; }
INLINE int bias_of(int format) { return (1 << (exponent_bits(format) - 1)) - 1; }

/* Rounds limbs * 2^exponent, and leaves its encoding in the low limbs. Returns the flags, which it has also raised. */
int __rcc_limbs_round(limb *limbs, int count, int exponent, bool is_negative, int format);

/* There is room for a whole product of two mantissas, and guard bits. */
enum { NUMBER_LIMBS = 8, QUAD_LIMBS = 4 };
enum kind { ZERO, FINITE, ENDLESS, QUIET_NAN, SIGNALING_NAN };

/* If finite, it is limbs * 2^exponent. */
struct number {
    limb limbs[NUMBER_LIMBS];
    int exponent;
    bool is_negative;
    unsigned char kind;
};

void __rcc_number_read(struct number *number, const void *value, int format);
int __rcc_number_write(struct number *number, void *value, int format);
/* Puts the leading one just below bit `length`. */
void __rcc_number_normalize(struct number *number, int length);
/* These leave the result in the first, exactly or with a sticky bit, and spoil the second. */
void __rcc_number_add(struct number *left, struct number *right);
void __rcc_number_multiply(struct number *left, struct number *right);
