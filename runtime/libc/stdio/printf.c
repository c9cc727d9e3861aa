/* The printf family. Output goes into an array: the caller's, or a small one that is emptied into a stream. */

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>

#include "libc/stdio/formats.h"
#include "libc/stdio/stream.h"

struct output {
    char *array;
    /* `used` goes on counting when the array is full. */
    size_t size, used;
#if USES('>')
    void (*drain)(struct output *);
    size_t drained;
#endif
};

INLINE size_t written(const struct output *output)
{
#if USES('>')
    return output->drained + output->used;
#else
    return output->used;
#endif
}

enum { LEFT = 1, PLUS = 2, SPACE = 4, ALTERNATE = 8, ZEROS = 16 };

#define HAS_LEFT(field) ((USES('-') || USES('*')) && (field)->flags & LEFT)
#define HAS(field, character, flag) (USES(character) && (field)->flags & (flag))
#define USES_WIDTH (USES('1') || USES('*'))

struct field {
    /* The precision is negative if there is none. */
    int flags, width, precision;
    /* The sign and the mark of the base, with the first character in the low byte. */
    uint32_t prefix;
};

#if FOR_SPEED
#define HOT INLINE
#else
#define HOT static
#endif

HOT void put(struct output *output, int character)
{
    size_t used = output->used;
    output->used = used + 1;
    if (LIKELY(used < output->size))
        output->array[used] = character;
#if USES('>')
    if (UNLIKELY(used + 1 == output->size && output->drain))
        output->drain(output);
#endif
}

/* Claims the place for some characters, if the array has more room than that. */
INLINE char *claim(struct output *output, size_t count)
{
    size_t used = output->used;
    if (!FOR_SPEED || UNLIKELY(used + count >= output->size))
        return NULL;
    output->used = used + count;
    return output->array + used;
}

HOT void repeat(struct output *output, int character, int count)
{
    char *place = count > 0 ? claim(output, count) : NULL;
#pragma GCC unroll 1
    for (; place && count; count--)
        *place++ = character;
#pragma GCC unroll 1
    while (count-- > 0)
        put(output, character);
}

/* The characters are `step` bytes apart. */
INLINE void put_text(struct output *output, const char *text, int count, int step)
{
    const char *end = text + count * step;
    char *place = claim(output, count);
#pragma GCC unroll 1
    for (; place && text != end; text += step)
        *place++ = *text;
#pragma GCC unroll 1
    for (; text != end; text += step)
        put(output, *text);
}

/* Writes what comes before a body of this length, and returns how many spaces come after it. */
HOT int open_field(struct output *output, const struct field *field, int length)
{
    int padding = USES_WIDTH ? field->width - length : 0;
    for (uint32_t prefix = field->prefix; USES_WIDTH && prefix; prefix >>= 8)
        padding--;
    if (USES_WIDTH && !HAS_LEFT(field) && !HAS(field, '0', ZEROS))
        repeat(output, ' ', padding);
    for (uint32_t prefix = field->prefix; prefix; prefix >>= 8)
        put(output, prefix);
    if (HAS_LEFT(field))
        return padding;
    if (HAS(field, '0', ZEROS))
        repeat(output, '0', padding);
    return 0;
}

INLINE void set_sign(struct field *field, bool is_negative)
{
    field->prefix = is_negative ? '-' : HAS(field, '+', PLUS) ? '+' : HAS(field, ' ', SPACE) ? ' ' : 0;
}

/* The case of letters is that of the conversion. */
INLINE int in_case(int lower, int conversion) { return lower - 32 + (conversion & 32); }

INLINE int digit_character(unsigned digit, int conversion)
{
    bool has_letters = USES_LETTER('x') || USES('p') || USES_LETTER('a');
    return has_letters && digit > 9 ? in_case('a' + digit - 10, conversion) : '0' + (int)digit;
}

/* Without a multiplier, shifts and sums make a tenth that is at most one short. */
INLINE uint32_t tenth(uint32_t value)
{
    if (HAS_MULTIPLY || !FOR_SPEED)
        return value / 10;
    uint32_t quotient = (value >> 1) + (value >> 2);
    for (int shift = 4; shift < 32; shift *= 2)
        quotient += quotient >> shift;
    quotient >>= 3;
    return quotient + (value - 10 * quotient > 9);
}

/* Divides, and returns the remainder. */
INLINE unsigned take_digit(widest *value, unsigned base)
{
    if (FOR_SPEED && base != 10) {
        unsigned digit = *value & (base - 1);
        *value >>= base == 16 ? 4 : base == 8 ? 3 : 1;
        return digit;
    }
    if (FOR_SPEED && *value <= UINT32_MAX) {
        uint32_t whole = *value, quotient = tenth(whole);
        *value = quotient;
        return whole - 10 * quotient;
    }
    if (HAS_DIVIDE && *value == (unsigned long)*value) {
        unsigned long whole = *value;
        *value = whole / base;
        return whole % base;
    }
    /* A bit at a time, which is smaller than the library's division. */
    unsigned digit = 0;
    for (size_t turn = 0; turn < 8 * sizeof(widest); turn++) {
        digit = 2 * digit + (unsigned)(*value >> (8 * sizeof(widest) - 1));
        *value <<= 1;
        if (digit >= base)
            digit -= base, *value |= 1;
    }
    return digit;
}

#include "libc/stdio/print_real.h"

INLINE int read_count(const unsigned char **format, va_list *arguments)
{
    if (IS(**format, '*')) {
        ++*format;
        return va_arg(*arguments, int);
    }
    unsigned count = 0;
    for (unsigned digit; (digit = **format - '0') < 10; ++*format)
        count = 10 * count + digit;
    return count;
}

INLINE void read_field(struct field *field, const unsigned char **format, va_list *arguments)
{
    *field = (struct field){.precision = -1};
    for (;; ++*format) {
        int mark = **format;
        if (FOR_SPEED && mark > '0')
            break;
        int flag = IS(mark, '-')   ? LEFT
                   : IS(mark, '+') ? PLUS
                   : IS(mark, ' ') ? SPACE
                   : IS(mark, '#') ? ALTERNATE
                   : IS(mark, '0') ? ZEROS
                                   : 0;
        /* The "C" locale has no groups of digits. */
        if (!flag && !IS(mark, '\''))
            break;
        field->flags |= flag;
    }
    if (USES_WIDTH)
        field->width = read_count(format, arguments);
    if (USES('*') && field->width < 0)
        field->flags |= LEFT, field->width = -(unsigned)field->width;
    if (IS(**format, '.')) {
        ++*format;
        field->precision = read_count(format, arguments);
    }
}

INLINE widest integer_argument(va_list *arguments, unsigned size, bool is_signed)
{
    if (sizeof(widest) > sizeof(int) && size > sizeof(int))
        return va_arg(*arguments, widest);
    unsigned unused = USES('h') || USES('w') ? 8 * (sizeof(int) - size) : 0;
    unsigned bits = va_arg(*arguments, unsigned) << unused;
    return is_signed ? (widest)((int)bits >> unused) : bits >> unused;
}

/* Writes the digits backwards from `end`, and returns the first. With a precision, zero has none. */
INLINE char *format_integer(char *end, struct field *field, int conversion, unsigned size, va_list *arguments)
{
    bool is_signed = IS(conversion, 'd') || IS(conversion, 'i'), is_pointer = IS(conversion, 'p');
    widest value = integer_argument(arguments, is_pointer ? sizeof(void *) : size, is_signed);
    unsigned base = IS_LETTER(conversion, 'x') || is_pointer ? 16
                    : IS(conversion, 'o')                    ? 8
                    : IS_LETTER(conversion, 'b')             ? 2
                                                             : 10;
    if (is_signed) {
        bool is_negative = value >> (8 * sizeof value - 1);
        set_sign(field, is_negative);
        value = is_negative ? -value : value;
    } else if (is_pointer || (HAS(field, '#', ALTERNATE) && value && (base == 16 || base == 2))) {
        field->prefix = '0' | (is_pointer ? 'x' : conversion) << 8;
    }
    char *text = end;
    if (FOR_SPEED && base == 10 && value && value <= UINT32_MAX) {
        for (uint32_t rest = value, next; rest; rest = next)
            next = tenth(rest), *--text = '0' + rest - 10 * next;
    } else if (FOR_SPEED && base == 16 && value) {
        for (const char *digits = conversion & 32 ? "0123456789abcdef" : "0123456789ABCDEF"; value; value >>= 4)
            *--text = digits[value & 15];
    } else if (!USES('.') || field->precision < 0 || value)
        do
            *--text = digit_character(take_digit(&value, base), conversion);
        while (value);
    if (IS(conversion, 'o') && HAS(field, '#', ALTERNATE) && (text == end || *text != '0'))
        *--text = '0';
    if (USES('.') && field->precision >= 0)
        field->flags &= ~ZEROS;
    return text;
}

int __rcc_format(struct output *output, const char *string, va_list arguments)
{
    const unsigned char *format = (const unsigned char *)string;
    for (int conversion; (conversion = *format++);) {
        if (conversion != '%') {
            put(output, conversion);
            continue;
        }
        struct field field;
        bool is_long, is_longest;
        read_field(&field, &format, &arguments);
        unsigned size = read_length(&format, &is_long, &is_longest);
        conversion = *format++;

        char digits[USES_LETTER('b') ? 8 * sizeof(widest) : 3 * sizeof(widest)];
        const char *text = digits;
        int length = 1, zeros = 0, step = USES('S') && is_long && conversion == 's' ? sizeof(wchar_t) : 1;
        if (IS(conversion, 'd') || IS(conversion, 'i') || IS(conversion, 'u') || IS_LETTER(conversion, 'x')
            || IS(conversion, 'o') || IS_LETTER(conversion, 'b') || IS(conversion, 'p')) {
            text = format_integer(digits + sizeof digits, &field, conversion, size, &arguments);
            length = digits + sizeof digits - text;
            if (USES('.') && field.precision > length)
                zeros = field.precision - length;
        } else if (IS(conversion, 's')) {
            if (!(text = va_arg(arguments, const char *)))
                text = "(null)", step = 1;
            for (length = 0; !USES('.') || length != field.precision; length++) {
                unsigned character = step > 1 ? (unsigned)((const wchar_t *)text)[length] : (unsigned char)text[length];
                if (!character)
                    break;
                if (USES('S') && character > UCHAR_MAX)
                    return errno = EILSEQ, -1;
            }
        } else if (IS(conversion, 'c')) {
            unsigned character = va_arg(arguments, unsigned);
            if (USES('S') && is_long && character > UCHAR_MAX)
                return errno = EILSEQ, -1;
            digits[0] = character;
        } else if (IS_REAL(conversion)) {
            print_real(output, &field, conversion, USES('L') && is_longest, &arguments);
            continue;
        } else if (IS(conversion, 'n')) {
            store_integer(va_arg(arguments, void *), size, written(output));
            continue;
        } else if (!USES('%') || !conversion) {
            break;
        } else {
            digits[0] = conversion;
        }
        int padding = open_field(output, &field, length + zeros);
        if (USES('.'))
            repeat(output, '0', zeros);
        put_text(output, text, length, step);
        if (HAS_LEFT(&field))
            repeat(output, ' ', padding);
    }
    return written(output);
}

int vsnprintf(char *restrict array, size_t size, const char *restrict format, va_list arguments)
{
    struct output output = {.array = array, .size = size};
    int length = __rcc_format(&output, format, arguments);
    if (size)
        array[output.used < size ? output.used : size - 1] = 0;
    return length;
}

int vsprintf(char *restrict array, const char *restrict format, va_list arguments)
{
    return vsnprintf(array, SIZE_MAX, format, arguments);
}

int vasprintf(char **restrict result, const char *restrict format, va_list arguments)
{
    int length = vsnprintf(NULL, 0, format, arguments);
    return length >= 0 && (*result = malloc(length + 1u)) ? vsprintf(*result, format, arguments) : -1;
}

int snprintf(char *restrict array, size_t size, const char *restrict format, ...)
{
    RETURN_WITH_ARGUMENTS(vsnprintf(array, size, format, arguments));
}

int sprintf(char *restrict array, const char *restrict format, ...)
{
    RETURN_WITH_ARGUMENTS(vsnprintf(array, SIZE_MAX, format, arguments));
}

int asprintf(char **restrict result, const char *restrict format, ...)
{
    RETURN_WITH_ARGUMENTS(vasprintf(result, format, arguments));
}

#if USES('>')
struct stream_output {
    struct output output;
    FILE *stream;
    bool has_failed;
};

static void drain(struct output *output)
{
    struct stream_output *whole = (struct stream_output *)output;
    whole->has_failed |= __rcc_write(whole->stream, output->array, output->used) != output->used;
    output->drained += output->used;
    output->used = 0;
}

int vfprintf(FILE *restrict stream, const char *restrict format, va_list arguments)
{
    enum { BYTES_AT_ONCE = 64 };
    char array[BYTES_AT_ONCE];
    struct stream_output whole = {.output = {.array = array, .size = sizeof array, .drain = drain}, .stream = stream};
    int length = __rcc_format(&whole.output, format, arguments);
    drain(&whole.output);
    return whole.has_failed ? -1 : length;
}

int vprintf(const char *restrict format, va_list arguments) { return vfprintf(stdout, format, arguments); }

int fprintf(FILE *restrict stream, const char *restrict format, ...)
{
    RETURN_WITH_ARGUMENTS(vfprintf(stream, format, arguments));
}

int printf(const char *restrict format, ...)
{
    RETURN_WITH_ARGUMENTS(vfprintf(stdout, format, arguments));
}
#endif
