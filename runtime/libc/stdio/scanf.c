/* The scanf family. */

#include <stdarg.h>

#include "libc/stdio/formats.h"
#include "libc/stdio/stream.h"
#include "libc/stdlib/digits.h"
#include "support/limbs.h"

static void skip_spaces(struct source *source)
{
    while (is_space(peek(source)))
        take(source);
}

/* A base of 0 lets the prefix choose. A number that is too large wraps. */
static bool read_integer(struct source *source, unsigned base, widest *result)
{
    bool is_negative = !accept(source, '+') && accept(source, '-');
    bool has_digits = accept(source, '0');
    if (has_digits && !(base & ~16) && accept(source, 'x'))
        base = 16, has_digits = false;
    else if (USES('b') && has_digits && base == 2 && accept(source, 'b'))
        has_digits = false;
    else if (!base)
        base = has_digits ? 8 : 10;
    widest value = 0;
    for (unsigned digit; (digit = digit_value(peek(source))) < base; has_digits = true) {
        take(source);
        value = value * base + digit;
    }
    *result = is_negative ? -value : value;
    return has_digits;
}

/* Whether a character is in the set that runs from after its '[' to its ']'. */
static bool is_in_set(int character, const unsigned char *set, const unsigned char *end)
{
    bool is_inverted = *set == '^';
    for (set += is_inverted; set < end; set++) {
        int lowest = *set;
        if (set + 2 < end && set[1] == '-' && set[2] >= lowest)
            set += 2;
        if (character >= lowest && character <= *set)
            return !is_inverted;
    }
    return is_inverted;
}

/* Reads for %c, %s or %[, where the format is just after that character. */
static bool read_text(struct source *source, const unsigned char **format, void *array, bool is_wide)
{
    const unsigned char *set = *format;
    int conversion = set[-1];
    if (IS(conversion, '[')) {
        const unsigned char *end = set + (*set == '^');
        for (end += *end == ']'; *end != ']'; end++)
            if (!*end)
                return false;
        *format = end + 1;
    }
    size_t length = 0;
    for (;; length++) {
        int character = peek(source);
        bool is_end = character < 0 || (IS(conversion, 's') && is_space(character))
                      || (IS(conversion, '[') && !is_in_set(character, set, *format - 1));
        if (is_end && (IS(conversion, 'c') || !length))
            return IS(conversion, 'c') && source->taken == source->limit;
        if (array && USES('S') && is_wide)
            ((wchar_t *)array)[length] = is_end ? 0 : character;
        else if (array)
            ((char *)array)[length] = is_end ? 0 : character;
        if (is_end)
            return true;
        take(source);
    }
}

int __rcc_scan(struct source *source, const char *string, va_list arguments)
{
    const unsigned char *format = (const unsigned char *)string;
    int assigned = 0;
    bool has_converted = false;
    for (int conversion; source->limit = SIZE_MAX, conversion = *format++;) {
        if (is_space(conversion)) {
            skip_spaces(source);
            continue;
        }
        if (conversion != '%' || *format == '%') {
            if (conversion == '%')
                format++, skip_spaces(source);
            if (peek(source) != conversion)
                return peek(source) < 0 && !has_converted ? EOF : assigned;
            take(source);
            continue;
        }
        void *object = IS(*format, '*') ? (format++, NULL) : va_arg(arguments, void *);
        size_t width = 0;
        while (digit_value(*format) < 10)
            width = 10 * width + (*format++ - '0');
        bool is_long, is_longest, is_read;
        unsigned size = read_length(&format, &is_long, &is_longest);
        conversion = *format++;
        if (IS(conversion, 'n')) {
            if (object)
                store_integer(object, size, source->taken);
            continue;
        }
        if (!IS(conversion, 'c') && !IS(conversion, '['))
            skip_spaces(source);
        if (peek(source) < 0)
            return has_converted ? assigned : EOF;
        if (width || IS(conversion, 'c'))
            source->limit = source->taken + (width ? width : 1);

        if (IS(conversion, 'c') || IS(conversion, 's') || IS(conversion, '[')) {
            is_read = read_text(source, &format, object, is_long);
        } else if (IS_REAL(conversion)) {
            long double value;
            int real_format = USES('L') && is_longest ? QUAD : is_long ? DOUBLE : SINGLE;
            size_t end = __rcc_read_real(source, &value, real_format);
            is_read = end && end == source->taken;
            size = real_format == QUAD ? sizeof value : is_long ? sizeof(double) : sizeof(float);
            while (is_read && object && size--)
                ((char *)object)[size] = ((char *)&value)[size];
        } else {
            int base = IS(conversion, 'd') || IS(conversion, 'u')           ? 10
                       : IS_LETTER(conversion, 'x') || IS(conversion, 'p') ? 16
                       : IS(conversion, 'o')                               ? 8
                       : IS(conversion, 'b')                               ? 2
                       : IS(conversion, 'i')                               ? 0
                                                                           : -1;
            widest value;
            is_read = base >= 0 && read_integer(source, base, &value);
            if (is_read && object)
                store_integer(object, IS(conversion, 'p') ? sizeof(void *) : size, value);
        }
        if (!is_read)
            break;
        has_converted = true;
        assigned += object != NULL;
    }
    return assigned;
}

int vsscanf(const char *restrict text, const char *restrict format, va_list arguments)
{
    return __rcc_scan(&(struct source){.origin = text}, format, arguments);
}

static int read_stream(const void *origin, bool takes)
{
    FILE *stream = (FILE *)origin;
    int character = fgetc(stream);
    return takes ? character : ungetc(character, stream);
}

int vfscanf(FILE *restrict stream, const char *restrict format, va_list arguments)
{
    return __rcc_scan(&(struct source){.origin = stream, .read = read_stream}, format, arguments);
}

int vscanf(const char *restrict format, va_list arguments) { return vfscanf(stdin, format, arguments); }

int sscanf(const char *restrict text, const char *restrict format, ...)
{
    RETURN_WITH_ARGUMENTS(vsscanf(text, format, arguments));
}

int fscanf(FILE *restrict stream, const char *restrict format, ...)
{
    RETURN_WITH_ARGUMENTS(vfscanf(stream, format, arguments));
}

int scanf(const char *restrict format, ...)
{
    RETURN_WITH_ARGUMENTS(vfscanf(stdin, format, arguments));
}
