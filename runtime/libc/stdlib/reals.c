/* Reading floating-point numbers. The digits become one long integer, which is multiplied or divided by the power of
   five exactly, with any remainder as a sticky bit. So there is one rounding, and it is correct. */

#include <errno.h>
#include <stdlib.h>

#include "libc/stdlib/digits.h"
#include "support/limbs.h"

int __rcc_peek(struct source *source) { return peek_here(source); }
void __rcc_take(struct source *source) { take_here(source); }
bool __rcc_accept(struct source *source, int wanted) { return accept_here(source, wanted); }

static bool accept_word(struct source *source, const char *word)
{
    while (*word && accept(source, *word))
        word++;
    return !*word;
}

static bool accept_sign(struct source *source) { return !accept(source, '+') && accept(source, '-'); }

/* Reads "inf", "infinity", "nan" or "nan(...)". */
static size_t read_name(struct source *source, struct number *number)
{
    bool is_nan = (peek(source) | 32) == 'n';
    if (!accept_word(source, is_nan ? "nan" : "inf"))
        return 0;
    size_t end = source->taken;
    number->kind = is_nan ? QUIET_NAN : ENDLESS;
    if (!is_nan)
        return accept_word(source, "inity") ? source->taken : end;
    if (!accept(source, '('))
        return end;
    while (digit_value(peek(source)) < 36 || peek(source) == '_')
        take(source);
    return accept(source, ')') ? source->taken : end;
}

/* It is limbs * 2^twos * 5^fives, and a little more if it is inexact. */
struct exact {
    limb *limbs;
    int count, twos, fives;
    bool is_inexact;
};

static inline void scale(struct exact *value, limb factor, limb addend)
{
    if (FOR_SPEED && value->count == 1 && factor == 10 && value->limbs[0] < UINT32_MAX / 10) {
        value->limbs[0] = 10 * value->limbs[0] + addend;
        return;
    }
    limb carry = __rcc_limbs_scale(value->limbs, value->count, factor, addend);
    if (carry)
        value->limbs[value->count++] = carry;
}

/* The divisor is below 2^16, so a word's division serves. */
static void divide(struct exact *value, uint32_t divisor)
{
    uint16_t *halves = (uint16_t *)value->limbs;
    uint32_t rest = 0;
    for (int index = 2 * value->count; index--;) {
        rest = rest << 16 | halves[index];
        halves[index] = rest / divisor;
        rest -= halves[index] * divisor;
    }
    value->count -= !value->limbs[value->count - 1];
    value->is_inexact |= rest != 0;
}

/* A number halfway between two of the format has fewer significant digits than this, so later ones cannot matter. */
INLINE int most_digits(int format) { return format == SINGLE ? 120 : format == DOUBLE ? 800 : 11600; }

/* Reads the digits and the exponent, and returns the end of the longest number. */
static size_t read_digits(struct source *source, struct exact *value, int format)
{
    /* Far beyond any format's range, and yet sums with it do not overflow. */
    enum { ENDLESS_EXPONENT = 1 << 26 };
    size_t end = 0;
    unsigned base = 10, digit;
    int room = most_digits(format), places = 0, exponent = 0;
    bool has_digits = accept(source, '0'), has_point = false;
    if (has_digits) {
        end = source->taken;
        if (accept(source, 'x'))
            base = 16, room = QUAD / 4 + 4, has_digits = false;
    }
    for (;;) {
        if ((digit = digit_value(peek(source))) < base) {
            take(source);
            has_digits = true;
            places -= has_point;
            if (room) {
                scale(value, base, digit);
                room -= value->count != 0;
            } else {
                places++;
                value->is_inexact |= digit != 0;
            }
        } else if (has_point || !(has_point = accept(source, '.'))) {
            break;
        }
    }
    if (!has_digits)
        return end;
    end = source->taken;
    if (accept(source, base == 16 ? 'p' : 'e')) {
        bool is_negative = accept_sign(source);
        for (; (digit = digit_value(peek(source))) < 10; end = source->taken) {
            take(source);
            if (exponent < ENDLESS_EXPONENT)
                exponent = 10 * exponent + digit;
        }
        exponent = is_negative ? -exponent : exponent;
    }
    value->twos = exponent + (base == 16 ? 4 * places : places);
    value->fives = base == 16 ? 0 : value->twos;
    return end;
}

/* Makes it a number of limbs.h, with a sticky bit. */
static void settle(struct exact *value, struct number *number, int format)
{
    /* log2(5) is a little less than 595/256. */
    enum { FIVE_TO_THE_SIXTH = 15625, LOG_FIVE = 595, LOG_UNIT = 256, FAR = 1 << 16 };
    int fives = value->fives < -FAR ? -FAR : value->fives > FAR ? FAR : value->fives;
    int length = __rcc_limbs_length(value->limbs, value->count), growth = fives * LOG_FIVE / LOG_UNIT;
    int magnitude = length + value->twos + growth, margin = 4 + __builtin_abs(fives) / LOG_UNIT;
    if (magnitude > bias_of(format) + margin || magnitude < -bias_of(format) - format - margin)
        value->twos += growth, fives = 0;
    while (fives > 0 || fives % 6)
        scale(value, 5, 0), fives--;
    while (__rcc_limbs_length(value->limbs, value->count) + fives * LOG_FIVE / LOG_UNIT < format + 5)
        scale(value, 1 << 30, 0), value->twos -= 30;
    for (; fives; fives += 6)
        divide(value, FIVE_TO_THE_SIXTH);
    int skipped = value->count > NUMBER_LIMBS ? value->count - NUMBER_LIMBS : 0;
    for (int index = 0; index < NUMBER_LIMBS; index++)
        number->limbs[index] = skipped + index < value->count ? value->limbs[skipped + index] : 0;
    number->limbs[0] |= value->is_inexact || __rcc_limbs_length(value->limbs, skipped);
    number->exponent = value->twos + 32 * skipped;
    number->kind = FINITE;
}

/* Most numbers are a short integer times or over a small power of ten. If the type holds both exactly, its own
   arithmetic does the one rounding. */
#define TRY_DIRECTLY(type, type_format, largest_power) \
    do { \
        if (format == type_format && whole >> (format + 1) == 0 && places <= largest_power) { \
            type number = is_negative ? -(int64_t)whole : (int64_t)whole, unit = (int64_t)power_of_ten; \
            *(type *)result = value->fives < 0 ? number / unit : number * unit; \
            return true; \
        } \
    } while (0)

INLINE bool convert_directly(const struct exact *value, bool is_negative, void *result, int format)
{
    enum { SINGLE_POWER = 10, DOUBLE_POWER = 18 };
    int places = __builtin_abs(value->fives);
    if (!value->count || value->count > 2 || value->twos != value->fives || places > DOUBLE_POWER)
        return false;
    uint64_t whole = value->limbs[0] | (value->count > 1 ? (uint64_t)value->limbs[1] << 32 : 0), power_of_ten = 1;
    for (int turn = 0; turn < places; turn++)
        power_of_ten *= 10;
    TRY_DIRECTLY(float, SINGLE, SINGLE_POWER);
    TRY_DIRECTLY(double, DOUBLE, DOUBLE_POWER);
    return false;
}

size_t __rcc_read_real(struct source *source, void *result, int format)
{
    /* A digit takes less than 10/3 bits. */
    limb limbs[most_digits(format) * 10 / (3 * 32) + 16];
    struct exact value = {.limbs = limbs};
    struct number number;
    number.is_negative = accept_sign(source);
    number.kind = ZERO;
    size_t end = peek(source) > '9' ? read_name(source, &number) : read_digits(source, &value, format);
    if (FOR_SPEED && convert_directly(&value, number.is_negative, result, format))
        return end;
    if (value.count)
        settle(&value, &number, format);
    if (end && __rcc_number_write(&number, result, format) & (OVERFLOW | UNDERFLOW))
        errno = ERANGE;
    return end;
}

void __rcc_string_to_real(const char *text, char **end, void *result, int format)
{
    struct source source = {.origin = text, .limit = SIZE_MAX};
    while (is_space(text[source.taken]))
        source.taken++;
    text += __rcc_read_real(&source, result, format);
    if (end)
        *end = (char *)text;
}

#define STRING_TO(name, type, format) \
    type name(const char *restrict text, char **restrict end) \
    { \
        type value = 0; \
        __rcc_string_to_real(text, end, &value, format); \
        return value; \
    }

STRING_TO(strtof, float, SINGLE)
STRING_TO(strtod, double, DOUBLE)
STRING_TO(strtold, long double, QUAD)

double atof(const char *text) { return strtod(text, NULL); }
