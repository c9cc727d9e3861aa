/* The numbers in which the functions of `float` and `double` are computed. Their mantissa is a whole word, which gives
   8 or 11 bits more than the result needs, and their exponent is an int. So a function is a plain formula: its steps
   lose a few of the spare bits, nothing overflows, and the one rounding at the end is within an ulp. All of it is
   integer arithmetic, which without a floating-point unit is several times smaller and faster than that of the type
   itself. */

#pragma once

#include "support/mantissa.h"

#include "libc/math/coefficients.h"
#include "libc/math/common.h"

/* Whether hardware has the type's arithmetic, with a fused multiply-add. None is made for pairs of registers. */
#if (defined __riscv_flen && __riscv_flen >= WIDTH) || (defined __riscv_zfinx && WIDTH == 32) \
    || (defined __riscv_zdinx && __riscv_xlen == 64)
#define HAS_FUSED 1
#else
#define HAS_FUSED 0
#endif

/* It is mantissa / 2^WIDTH * 2^exponent. The mantissa's top bit is set, unless the number is zero. */
typedef struct {
    word mantissa;
    int exponent;
    bool is_negative;
} wide;

enum { EXPONENT_OF_ZERO = -(1 << 20) };

#define WIDE(mantissa, exponent) ((wide){mantissa, exponent, false})
#define ONE WIDE(TOP, 1)
#define TWO WIDE(TOP, 2)

#define finish INTERNAL(finish)
#define polynomial INTERNAL(polynomial)
#define root_by_bits INTERNAL(root_by_bits)
#define normalized INTERNAL(normalized)
#define widen INTERNAL(widen)
#define sum INTERNAL(sum)
#define product INTERNAL(product)
#define quotient_of INTERNAL(quotient_of)
#define root INTERNAL(root)

/* Rounds a mantissa that may have leading zeros, and sets errno if the result is out of range. */
real finish(word mantissa, int exponent, bool is_negative);
word polynomial(word argument, const word *coefficients, int count, bool alternates);
word root_by_bits(word mantissa, bool is_doubled, int bits);

wide normalized(word mantissa, int exponent, bool is_negative);
wide widen(real x);
/* These are exact if the result, and the operands once aligned, fit a word. */
wide sum(wide left, wide right);
wide product(wide left, wide right);
wide quotient_of(wide dividend, wide divisor);
wide root(wide square);

#define POLYNOMIAL(name, argument, alternates) \
    ({ \
        static const word coefficients[] = {name##_COEFFICIENTS}; \
        polynomial(argument, coefficients, COUNT(coefficients), alternates); \
    })

INLINE bool is_no_number(real x) { return is_nan(bits_of(x)); }
INLINE bool is_infinite(real x) { return magnitude_of(bits_of(x)) == INFINITE; }
INLINE bool is_finite(real x) { return exponent_of(bits_of(x)) != SPECIAL_EXPONENT; }
INLINE bool is_zero(real x) { return !magnitude_of(bits_of(x)); }
INLINE bool has_sign(real x) { return sign_of(bits_of(x)) < 0; }
/* Whether the magnitude is below 2^power, and how it stands to 1. */
INLINE bool is_below(real x, int power) { return exponent_of(bits_of(x)) < BIAS + power; }
INLINE bool is_unit(real x) { return magnitude_of(bits_of(x)) == (word)BIAS << FRACTION_BITS; }
INLINE bool exceeds_unit(real x) { return magnitude_of(bits_of(x)) > (word)BIAS << FRACTION_BITS; }

INLINE real narrow(wide x) { return finish(x.mantissa, x.exponent, x.is_negative); }
INLINE real narrow_as(wide x, real sign) { return finish(x.mantissa, x.exponent, has_sign(sign)); }
INLINE wide scaled(wide x, int power) { return (wide){x.mantissa, x.exponent + power, x.is_negative}; }
INLINE wide difference(wide left, wide right)
{
    return sum(left, (wide){right.mantissa, right.exponent, !right.is_negative});
}
INLINE wide whole_number(int value) { return normalized(value < 0 ? -value : value, WIDTH, value < 0); }
INLINE word shifted(word value, unsigned count) { return count < WIDTH ? value >> count : 0; }
/* A number that is less than 1, as a fraction of a word. */
INLINE word fraction_of(wide x) { return shifted(x.mantissa, -x.exponent); }
