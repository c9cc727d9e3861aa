/* Arithmetic on `long double`, which is binary128, and the conversions of `_Float16`. */

#include "support/limbs.h"

long double __addtf3(long double first, long double second)
{
    struct number left, right;
    __rcc_number_read(&left, &first, QUAD);
    __rcc_number_read(&right, &second, QUAD);
    __rcc_number_add(&left, &right);
    __rcc_number_write(&left, &first, QUAD);
    return first;
}

long double __negtf2(long double value) { return -value; }
long double __subtf3(long double left, long double right) { return __addtf3(left, -right); }

long double __multf3(long double first, long double second)
{
    struct number left, right;
    __rcc_number_read(&left, &first, QUAD);
    __rcc_number_read(&right, &second, QUAD);
    __rcc_number_multiply(&left, &right);
    __rcc_number_write(&left, &first, QUAD);
    return first;
}

/* Leaves the quotient, with a sticky bit, in the divisor. */
static void divide(struct number *rest, struct number *divisor)
{
    enum { QUOTIENT_BITS = 32 * QUAD_LIMBS };
    __rcc_number_normalize(rest, QUAD + 1);
    __rcc_number_normalize(divisor, QUAD + 1);
    limb *quotient = divisor->limbs + QUAD_LIMBS;
    for (int bit = QUOTIENT_BITS; bit--;) {
        if (__rcc_limbs_compare(rest->limbs, divisor->limbs, QUAD_LIMBS) >= 0) {
            __rcc_limbs_add(rest->limbs, divisor->limbs, QUAD_LIMBS, true);
            quotient[bit / 32] |= (limb)1 << bit % 32;
        }
        __rcc_limbs_add(rest->limbs, rest->limbs, QUAD_LIMBS, false);
    }
    __rcc_limbs_shift(divisor->limbs, NUMBER_LIMBS, -QUOTIENT_BITS);
    divisor->limbs[0] |= __rcc_limbs_length(rest->limbs, QUAD_LIMBS) != 0;
    divisor->exponent = rest->exponent - divisor->exponent - (QUOTIENT_BITS - 1);
    divisor->is_negative ^= rest->is_negative;
}

long double __divtf3(long double first, long double second)
{
    struct number left, right;
    __rcc_number_read(&left, &first, QUAD);
    __rcc_number_read(&right, &second, QUAD);
    if (left.kind == FINITE && right.kind == FINITE) {
        divide(&left, &right);
    } else {
        if (left.kind == FINITE && right.kind == ZERO)
            raise_flags(DIVISION_BY_ZERO);
        if (right.kind <= ENDLESS)
            right.kind = ENDLESS - right.kind;
        __rcc_number_multiply(&right, &left);
    }
    __rcc_number_write(&right, &first, QUAD);
    return first;
}

enum { UNORDERED = 2 };

int __rcc_compare_tf(const long double *first, const long double *second, bool is_quiet);

int __rcc_compare_tf(const long double *first, const long double *second, bool is_quiet)
{
    struct number left, right;
    __rcc_number_read(&left, first, QUAD);
    __rcc_number_read(&right, second, QUAD);
    int greatest = left.kind > right.kind ? left.kind : right.kind;
    if (greatest >= QUIET_NAN) {
        if (!is_quiet || greatest == SIGNALING_NAN)
            raise_flags(INVALID);
        return UNORDERED;
    }
    int order = greatest != ZERO;
    if (left.is_negative == right.is_negative)
        order = __rcc_limbs_compare((const limb *)first, (const limb *)second, QUAD_LIMBS);
    return left.is_negative ? -order : order;
}

int __letf2(long double left, long double right) { return __rcc_compare_tf(&left, &right, false); }
int __getf2(long double left, long double right) { return -__rcc_compare_tf(&right, &left, false); }
int __eqtf2(long double left, long double right) { return __rcc_compare_tf(&left, &right, true); }
int __unordtf2(long double left, long double right) { return __rcc_compare_tf(&left, &right, true) == UNORDERED; }
ALIAS(__lttf2, __letf2);
ALIAS(__cmptf2, __letf2);
ALIAS(__gttf2, __getf2);
ALIAS(__netf2, __eqtf2);

#define CONVERSION(name, from_type, from_format, to_type, to_format) \
    to_type name(from_type value) \
    { \
        struct number number; \
        to_type result; \
        __rcc_number_read(&number, &value, from_format); \
        __rcc_number_write(&number, &result, to_format); \
        return result; \
    }

CONVERSION(__extendsftf2, float, SINGLE, long double, QUAD)
CONVERSION(__extenddftf2, double, DOUBLE, long double, QUAD)
CONVERSION(__trunctfsf2, long double, QUAD, float, SINGLE)
CONVERSION(__trunctfdf2, long double, QUAD, double, DOUBLE)
CONVERSION(__extendhfsf2, _Float16, HALF, float, SINGLE)
CONVERSION(__extendhfdf2, _Float16, HALF, double, DOUBLE)
CONVERSION(__extendhftf2, _Float16, HALF, long double, QUAD)
CONVERSION(__truncsfhf2, float, SINGLE, _Float16, HALF)
CONVERSION(__truncdfhf2, double, DOUBLE, _Float16, HALF)
CONVERSION(__trunctfhf2, long double, QUAD, _Float16, HALF)

#if __riscv_xlen == 64
typedef unsigned __int128 widest;
#else
typedef uint64_t widest;
#endif

long double __rcc_from_integer_tf(widest magnitude, bool is_negative);
widest __rcc_to_integer_tf(const long double *value, int bits, bool is_signed);

long double __rcc_from_integer_tf(widest magnitude, bool is_negative)
{
    limb limbs[QUAD_LIMBS + 1];
    for (int index = 0; index < COUNT(limbs); index++, magnitude >>= 32)
        limbs[index] = magnitude;
    __rcc_limbs_round(limbs, COUNT(limbs), 0, is_negative, QUAD);
    long double result;
    __builtin_memcpy(&result, limbs, sizeof result);
    return result;
}

/* A number that is out of range gives the nearest that is in it. */
widest __rcc_to_integer_tf(const long double *value, int bits, bool is_signed)
{
    struct number number;
    __rcc_number_read(&number, value, QUAD);
    widest magnitude = 0, negation = number.is_negative ? -1 : 0;
    if (negation && !is_signed)
        return 0;
    if (number.exponent + QUAD >= bits - is_signed)
        return (widest)-1 >> (8 * sizeof magnitude - bits + is_signed) ^ negation;
    __rcc_limbs_shift(number.limbs, QUAD_LIMBS, number.exponent);
    for (int index = QUAD_LIMBS; index--;)
        magnitude = magnitude << 32 | number.limbs[index];
    return (magnitude ^ negation) - negation;
}

#define INTEGER_CONVERSIONS(mode, signed_type, unsigned_type) \
    long double __floatun##mode##tf(unsigned_type value) { return __rcc_from_integer_tf(value, false); } \
    long double __float##mode##tf(signed_type value) \
    { \
        return __rcc_from_integer_tf(value < 0 ? -(widest)value : (widest)value, value < 0); \
    } \
    signed_type __fixtf##mode(long double value) \
    { \
        return __rcc_to_integer_tf(&value, 8 * sizeof(signed_type), true); \
    } \
    unsigned_type __fixunstf##mode(long double value) \
    { \
        return __rcc_to_integer_tf(&value, 8 * sizeof(signed_type), false); \
    }

INTEGER_CONVERSIONS(si, int32_t, uint32_t)
INTEGER_CONVERSIONS(di, int64_t, uint64_t)
#if __riscv_xlen == 64
INTEGER_CONVERSIONS(ti, __int128, unsigned __int128)
#endif
