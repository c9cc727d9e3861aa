#include "support/limbs.h"

int __rcc_limbs_length(const limb *limbs, int count)
{
    while (count--)
        if (limbs[count])
            return 32 * count + 32 - leading_zeros_32(limbs[count]);
    return 0;
}

bool __rcc_limbs_shift(limb *limbs, int count, int distance)
{
    int whole = distance >> 5, part = distance & 31;
    limb dropped = 0;
    for (int index = 0; index < count && index < -whole; index++)
        dropped |= index == -whole - 1 ? limbs[index] << part : limbs[index];
    /* Each limb is written after the last that needs it. */
    for (int turn = 0; turn < count; turn++) {
        int index = distance < 0 ? turn : count - 1 - turn;
        unsigned from = index - whole;
        limb high = from < (unsigned)count ? limbs[from] : 0, low = from - 1 < (unsigned)count ? limbs[from - 1] : 0;
        limbs[index] = high << part | low >> 1 >> (31 - part);
    }
    return dropped;
}

bool __rcc_limbs_add(limb *limbs, const limb *other, int count, bool subtracts)
{
    limb carry = subtracts;
    for (int index = 0; index < count; index++) {
        uint64_t sum = (uint64_t)limbs[index] + (other[index] ^ -(limb)subtracts) + carry;
        limbs[index] = sum, carry = sum >> 32;
    }
    return carry != subtracts;
}

int __rcc_limbs_compare(const limb *left, const limb *right, int count)
{
    while (count--)
        if (left[count] != right[count])
            return left[count] < right[count] ? -1 : 1;
    return 0;
}

limb __rcc_limbs_scale(limb *limbs, int count, limb factor, limb addend)
{
    for (int index = 0; index < count; index++) {
        uint64_t product = (uint64_t)limbs[index] * factor + addend;
        limbs[index] = product, addend = product >> 32;
    }
    return addend;
}

/* Drops the low bits, of which there may be fewer than none, and says whether that changed the value. */
static bool drop_bits(limb *limbs, int count, int bits, bool is_negative)
{
    enum { HALF_UNIT = 2, DROPPED = 3 };
    bool is_sticky = __rcc_limbs_shift(limbs, count, 2 - bits);
    limb low = limbs[0] | is_sticky;
    int mode = rounding_mode();
    __rcc_limbs_shift(limbs, count, -2);
    if ((low & DROPPED) + ROUNDING_BIAS(mode, is_negative, limbs[0] & 1, HALF_UNIT) > DROPPED)
        while (!++*limbs)
            limbs++;
    return low & DROPPED;
}

int __rcc_limbs_round(limb *limbs, int count, int exponent, bool is_negative, int format)
{
    int length = __rcc_limbs_length(limbs, count), bias = bias_of(format), flags = 0;
    limb *head = limbs + format / 32, unit = (limb)1 << format % 32, infinity = (2 * bias + 1) * unit;
    if (length) {
        int field = exponent + length - 1 + bias, excess = length - 1 - format;
        if (field > 2 * bias) {
            /* Just short of infinity, so that the rounding mode decides. */
            for (int index = 0; index < count; index++)
                limbs[index] = -1;
            field = 2 * bias, excess = 32 * count - 1 - format, flags = OVERFLOW;
        }
        bool is_tiny = field < 1;
        if (is_tiny)
            excess += 1 - field, field = 1;
        if (drop_bits(limbs, count, excess, is_negative))
            flags |= is_tiny ? INEXACT | UNDERFLOW : INEXACT;
        *head += (field - 1) * unit;
        if (*head == infinity)
            flags |= OVERFLOW;
    }
    if (is_negative)
        *head |= infinity + unit;
    raise_flags(flags);
    return flags;
}

INLINE int bytes_of(int format) { return (format + exponent_bits(format) + 1) / 8; }

void __rcc_number_read(struct number *number, const void *value, int format)
{
    unsigned char *bytes = (unsigned char *)number->limbs;
    for (int index = 0; index < NUMBER_LIMBS; index++)
        number->limbs[index] = 0;
    for (int index = bytes_of(format); index--;)
        bytes[index] = ((const unsigned char *)value)[index];
    limb *head = number->limbs + format / 32, unit = (limb)1 << format % 32;
    int bias = bias_of(format), field = *head >> format % 32;
    number->is_negative = field > 2 * bias + 1;
    field &= 2 * bias + 1;
    *head &= unit - 1;
    int length = field && field <= 2 * bias ? format : __rcc_limbs_length(number->limbs, QUAD_LIMBS);
    if (field > 2 * bias)
        number->kind = !length ? ENDLESS : length == format ? QUIET_NAN : SIGNALING_NAN;
    else
        number->kind = length ? FINITE : ZERO;
    if (field)
        *head |= unit;
    number->exponent = field + !field - bias - format;
}

int __rcc_number_write(struct number *number, void *value, int format)
{
    int flags = 0;
    if (number->kind == FINITE) {
        flags = __rcc_limbs_round(number->limbs, NUMBER_LIMBS, number->exponent, number->is_negative, format);
    } else {
        limb unit = (limb)1 << format % 32, infinity = (2 * bias_of(format) + 1) * unit;
        limb head = number->kind == ZERO ? 0 : infinity;
        for (int index = 0; index < QUAD_LIMBS; index++)
            number->limbs[index] = 0;
        head |= number->kind >= QUIET_NAN ? unit / 2 : number->is_negative ? infinity + unit : 0;
        number->limbs[format / 32] = head;
        if (number->kind == SIGNALING_NAN)
            raise_flags(flags = INVALID);
    }
    for (int index = bytes_of(format); index--;)
        ((unsigned char *)value)[index] = ((unsigned char *)number->limbs)[index];
    return flags;
}

void __rcc_number_normalize(struct number *number, int length)
{
    int distance = length - __rcc_limbs_length(number->limbs, NUMBER_LIMBS);
    __rcc_limbs_shift(number->limbs, NUMBER_LIMBS, distance);
    number->exponent -= distance;
}

INLINE void copy(struct number *to, const struct number *from)
{
    for (int index = 0; index < NUMBER_LIMBS; index++)
        to->limbs[index] = from->limbs[index];
    to->exponent = from->exponent, to->is_negative = from->is_negative, to->kind = from->kind;
}

void __rcc_number_add(struct number *left, struct number *right)
{
    bool subtracts = left->is_negative != right->is_negative;
    struct number *large = left, *small = right;
    if (left->kind == FINITE && right->kind == FINITE) {
        __rcc_number_normalize(left, 32 * NUMBER_LIMBS - 1);
        __rcc_number_normalize(right, 32 * NUMBER_LIMBS - 1);
        int order = left->exponent - right->exponent;
        if (!order)
            order = __rcc_limbs_compare(left->limbs, right->limbs, NUMBER_LIMBS);
        if (order < 0)
            SWAP(large, small);
        bool is_sticky = __rcc_limbs_shift(small->limbs, NUMBER_LIMBS, small->exponent - large->exponent);
        small->limbs[0] |= is_sticky;
        __rcc_limbs_add(large->limbs, small->limbs, NUMBER_LIMBS, subtracts);
        if (subtracts && !order)
            large->kind = ZERO;
    } else if (left->kind < right->kind) {
        large = right;
    } else if (subtracts && left->kind == ENDLESS && right->kind == ENDLESS) {
        left->kind = SIGNALING_NAN;
    }
    copy(left, large);
    if (subtracts && left->kind == ZERO)
        left->is_negative = rounding_mode() == DOWNWARD;
}

void __rcc_number_multiply(struct number *left, struct number *right)
{
    int least = left->kind, greatest = right->kind;
    if (least > greatest)
        SWAP(least, greatest);
    left->kind = least == ZERO && greatest == ENDLESS ? SIGNALING_NAN : greatest == FINITE ? least : greatest;
    left->is_negative ^= right->is_negative;
    left->exponent += right->exponent;
    /* From the top, so that each limb of the left is read before the product reaches it. */
    for (int row = QUAD_LIMBS; row--;) {
        limb factor = left->limbs[row], carry = left->limbs[row] = 0;
        for (int column = 0; factor && row + column < NUMBER_LIMBS; column++) {
            uint64_t sum = (uint64_t)left->limbs[row + column] + carry;
            if (right->limbs[column])
                sum += (uint64_t)factor * right->limbs[column];
            left->limbs[row + column] = sum, carry = sum >> 32;
        }
    }
}
