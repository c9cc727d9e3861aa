/* Multiplication and division of words and double words, under the names that GCC's manual gives. */

#include "support/integer.h"

/* One routine serves all four kinds of division, since programs seldom want only one. */
enum { QUOTIENT = 0, REMAINDER = 1, SIGNED = 2 };

word __rcc_divide_word(word dividend, word divisor, int kind);
pair __rcc_divide_pair(pair dividend, pair divisor, int kind);

/* The loop takes a turn for each bit of the multiplier, so that is made the smaller, and positive. */
#define SHORTEN_MULTIPLIER(signed_type, multiplicand, multiplier) \
    do { \
        if ((signed_type)multiplier < 0) \
            multiplicand = -multiplicand, multiplier = -multiplier; \
        if (multiplicand < multiplier) \
            SWAP(multiplicand, multiplier); \
    } while (0)

word WORD(mul, 3)(word multiplicand, word multiplier)
{
    if (HAS_MULTIPLY)
        return multiplicand * multiplier;
    if (FOR_SPEED)
        SHORTEN_MULTIPLIER(signed_word, multiplicand, multiplier);
    word product = 0;
    do {
        if (multiplier & 1)
            product += multiplicand;
        if (FOR_SPEED && multiplier & 2)
            product += multiplicand << 1;
        multiplicand <<= 1 + FOR_SPEED;
    } while (multiplier >>= 1 + FOR_SPEED);
    return product;
}

/* The whole product of two words, from a table of the multiples of the halves of one. */
INLINE pair multiply_by_table(word multiplicand, word multiplier)
{
    enum { DIGIT_BITS = 4, DIGITS = 1 << DIGIT_BITS };
    /* Without its low digit, every multiple fits a word. */
    word multiples[DIGITS], upper = multiplicand >> DIGIT_BITS;
    multiples[0] = 0;
#pragma GCC unroll 16
    for (int digit = 1; digit < DIGITS; digit++)
        multiples[digit] = digit & 1 ? multiples[digit - 1] + upper : multiples[digit / 2] << 1;
    word high = 0, low = 0;
#pragma GCC unroll 16
    for (int place = 0; place < WORD_BITS; place += DIGIT_BITS) {
        low = low >> DIGIT_BITS | high << (WORD_BITS - DIGIT_BITS);
        high = (high >> DIGIT_BITS) + multiples[multiplier >> place & (DIGITS - 1)];
    }
    pair product = make_pair(high, low);
#pragma GCC unroll 4
    for (int bit = 0; bit < DIGIT_BITS; bit++)
        if (multiplicand & 1u << bit)
            product += (pair)multiplier << bit;
    return product;
}

pair PAIR(mul, 3)(pair multiplicand, pair multiplier)
{
    if (HAS_MULTIPLY)
        return multiplicand * multiplier;
    pair product = 0;
    if (!FOR_SPEED) {
        for (; multiplier; multiplier >>= 1, multiplicand <<= 1)
            if (multiplier & 1)
                product += multiplicand;
        return product;
    }
    bool is_negative = (signed_pair)(multiplicand ^ multiplier) < 0;
    multiplicand = (signed_pair)multiplicand < 0 ? -multiplicand : multiplicand;
    multiplier = (signed_pair)multiplier < 0 ? -multiplier : multiplier;
    product = multiply_by_table(multiplicand, multiplier);
    if (high_word(multiplicand))
        product += make_pair(high_word(multiplicand) * (word)multiplier, 0);
    if (high_word(multiplier))
        product += make_pair(high_word(multiplier) * (word)multiplicand, 0);
    return is_negative ? -product : product;
}

/* Leaves the remainder in `rest`. Division by zero ends, with some result. */
#define SHIFT_AND_SUBTRACT(type, quotient, rest, divisor) \
    do { \
        int turns = 0; \
        type half = rest >> 1; \
        while (FOR_SPEED && divisor && divisor <= half >> 7) \
            divisor <<= 8, turns += 8; \
        while (divisor && divisor <= half) \
            divisor <<= 1, turns++; \
        do { \
            quotient <<= 1; \
            if (rest >= divisor) \
                rest -= divisor, quotient |= 1; \
            divisor >>= 1; \
        } while (turns--); \
    } while (0)

/* Replaces signed operands by their magnitudes, and says whether the result is negative. */
#define TAKE_SIGNS(signed_type, is_negative, dividend, divisor, kind) \
    do { \
        if (kind & SIGNED) { \
            if ((signed_type)divisor < 0) \
                divisor = -divisor, is_negative = !(kind & REMAINDER); \
            if ((signed_type)dividend < 0) \
                dividend = -dividend, is_negative = !is_negative; \
        } \
    } while (0)

word __rcc_divide_word(word dividend, word divisor, int kind)
{
    bool is_negative = false;
    word result = 0;
    TAKE_SIGNS(signed_word, is_negative, dividend, divisor, kind);
    SHIFT_AND_SUBTRACT(word, result, dividend, divisor);
    if (kind & REMAINDER)
        result = dividend;
    return is_negative ? -result : result;
}

/* Divides by a word that exceeds the dividend's high word and has its top bit set, half a word at a time. */
static word divide_normalized(word high, word low, word divisor)
{
    enum { HALF = WORD_BITS / 2 };
    word quotient = 0, leading = divisor >> HALF, trailing = divisor - (leading << HALF);
    for (int turn = 0; turn < 2; turn++) {
        /* The leading half of the divisor overestimates the digit by at most two. */
        word digit = high / leading, excess = digit * trailing;
        high = (high - digit * leading) << HALF | low >> HALF;
        low <<= HALF;
        while (high < excess) {
            digit--;
            high += divisor;
            if (high < divisor)
                break;
        }
        high -= excess;
        quotient = (quotient << HALF) + digit;
    }
    return quotient;
}

INLINE pair divide_with_hardware(pair dividend, pair divisor)
{
    word high = high_word(dividend);
    if (!high_word(divisor)) {
        word small = divisor, upper = 0;
        if (high >= small)
            upper = high / small, high -= upper * small;
        if (small >> WORD_BITS / 2 == 0) {
            word middle = high << WORD_BITS / 2 | (word)dividend >> WORD_BITS / 2, digit = middle / small;
            word last = (middle - digit * small) << WORD_BITS / 2 | ((word)dividend & (word)-1 >> WORD_BITS / 2);
            return make_pair(upper, digit << WORD_BITS / 2 | last / small);
        }
        int shift = LEADING_ZEROS(small);
        pair rest = make_pair(high, dividend) << shift;
        return make_pair(upper, divide_normalized(high_word(rest), rest, small << shift));
    }
    /* The divisor's top word gives a quotient that is at most one too great. */
    int shift = LEADING_ZEROS(high_word(divisor));
    word estimate = divide_normalized(high >> 1, dividend >> 1, high_word(divisor << shift)) >> (WORD_BITS - 1 - shift);
    estimate -= estimate != 0;
    return estimate + (dividend - estimate * divisor >= divisor);
}

pair __rcc_divide_pair(pair dividend, pair divisor, int kind)
{
    bool is_negative = false;
    pair result = 0;
    TAKE_SIGNS(signed_pair, is_negative, dividend, divisor, kind);
    if (HAS_DIVIDE && !high_word(dividend | divisor)) {
        result = kind & REMAINDER ? (word)dividend % (word)divisor : (word)dividend / (word)divisor;
    } else if (HAS_DIVIDE && FOR_SPEED) {
        result = divide_with_hardware(dividend, divisor);
        if (kind & REMAINDER)
            result = dividend - result * divisor;
    } else {
        SHIFT_AND_SUBTRACT(pair, result, dividend, divisor);
        if (kind & REMAINDER)
            result = dividend;
    }
    return is_negative ? -result : result;
}

word WORD(udiv, 3)(word dividend, word divisor) { return __rcc_divide_word(dividend, divisor, QUOTIENT); }
word WORD(umod, 3)(word dividend, word divisor) { return __rcc_divide_word(dividend, divisor, REMAINDER); }
word WORD(div, 3)(word dividend, word divisor) { return __rcc_divide_word(dividend, divisor, SIGNED | QUOTIENT); }
word WORD(mod, 3)(word dividend, word divisor) { return __rcc_divide_word(dividend, divisor, SIGNED | REMAINDER); }
pair PAIR(udiv, 3)(pair dividend, pair divisor) { return __rcc_divide_pair(dividend, divisor, QUOTIENT); }
pair PAIR(umod, 3)(pair dividend, pair divisor) { return __rcc_divide_pair(dividend, divisor, REMAINDER); }
pair PAIR(div, 3)(pair dividend, pair divisor) { return __rcc_divide_pair(dividend, divisor, SIGNED | QUOTIENT); }
pair PAIR(mod, 3)(pair dividend, pair divisor) { return __rcc_divide_pair(dividend, divisor, SIGNED | REMAINDER); }

pair PAIR(udivmod, 4)(pair dividend, pair divisor, pair *remainder)
{
    pair quotient = __rcc_divide_pair(dividend, divisor, QUOTIENT);
    if (remainder)
        *remainder = dividend - quotient * divisor;
    return quotient;
}

pair PAIR(divmod, 4)(pair dividend, pair divisor, pair *remainder)
{
    pair quotient = __rcc_divide_pair(dividend, divisor, SIGNED | QUOTIENT);
    *remainder = dividend - quotient * divisor;
    return quotient;
}

#if __riscv_xlen == 64
unsigned __udivsi3(unsigned dividend, unsigned divisor) { return __rcc_divide_word(dividend, divisor, QUOTIENT); }
unsigned __umodsi3(unsigned dividend, unsigned divisor) { return __rcc_divide_word(dividend, divisor, REMAINDER); }
int __divsi3(int dividend, int divisor) { return __rcc_divide_word(dividend, divisor, SIGNED | QUOTIENT); }
int __modsi3(int dividend, int divisor) { return __rcc_divide_word(dividend, divisor, SIGNED | REMAINDER); }
#endif

/* Other compilers call these when they optimize for size. */
pair PAIR(ashl, 3)(pair value, int count) { return value << count; }
pair PAIR(lshr, 3)(pair value, int count) { return value >> count; }
signed_pair PAIR(ashr, 3)(signed_pair value, int count) { return value >> count; }
pair PAIR(neg, 2)(pair value) { return -value; }
int PAIR(cmp, 2)(signed_pair left, signed_pair right) { return (left >= right) + (left > right); }
int PAIR(ucmp, 2)(pair left, pair right) { return (left >= right) + (left > right); }
