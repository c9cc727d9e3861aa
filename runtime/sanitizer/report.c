/* Writes the sanitizer's reports. It formats numbers itself, so that firmware needs no printf for them. */
#include <stdarg.h>
#include <stddef.h>

#include "report.h"

#ifdef OWN_LIBRARY
#include <stdio.h>
#define HAS_STDERR true
#else
/* Libraries declare their streams in different ways, and newlib has no symbol for this one. */
struct stream;
extern struct stream *stderr [[gnu::weak]];
int fputs(const char *, struct stream *);
int putchar(int);
#define HAS_STDERR (&stderr != NULL)
#endif
char *getenv(const char *);
char *strstr(const char *, const char *);
[[noreturn]] void _exit(int);

/* A column of this value marks a place that has been reported. */
#define REPORTED UINT32_MAX
#define WIDEST_BYTES 16

/* A program may define its own, to send the text elsewhere. */
[[gnu::weak]] void __ubsan_write(const char *text)
{
    if (HAS_STDERR)
        fputs(text, stderr);
    else
        while (*text)
            putchar(*text++);
}

void __ubsan_halt(void) { _exit(1); }

/* Text is gathered, so that a line is seldom mixed with another thread's. */
struct line {
    char text[256];
    size_t length;
};

static void flush(struct line *line)
{
    line->text[line->length] = 0;
    line->length = 0;
    __ubsan_write(line->text);
}

static void put(struct line *line, char letter)
{
    line->text[line->length++] = letter;
    if (line->length == sizeof line->text - 1)
        flush(line);
}

static void put_text(struct line *line, const char *text)
{
    while (*text)
        put(line, *text++);
}

static void put_number(struct line *line, const void *number, unsigned size, bool negates, unsigned base)
{
    unsigned char bytes[WIDEST_BYTES], digits[3 * WIDEST_BYTES];
    unsigned carry = negates, count = 0, rest;
    for (unsigned i = 0; i < size; i++) {
        carry += ((const unsigned char *)number)[i] ^ (negates ? 0xff : 0);
        bytes[i] = carry, carry >>= 8;
    }
    do {
        unsigned remainder = rest = 0;
        for (unsigned i = size; i--;) {
            remainder = remainder << 8 | bytes[i];
            rest |= bytes[i] = remainder / base;
            remainder %= base;
        }
        digits[count++] = remainder;
    } while (rest);
    put_text(line, negates ? "-" : base == 16 ? "0x" : "");
    while (count)
        put(line, "0123456789abcdef"[digits[--count]]);
}

static void put_argument(struct line *line, char letter, va_list *arguments)
{
    if (letter == 's') {
        put_text(line, va_arg(*arguments, const char *));
    } else if (letter == 't') {
        put_text(line, va_arg(*arguments, const struct type *)->name);
    } else if (letter == 'v') {
        const struct type *type = va_arg(*arguments, const struct type *);
        value number = va_arg(*arguments, value);
        put_number(line, bytes_of(type, &number), bits_of(type) / 8, is_negative(type, number), 10);
    } else {
        uintptr_t number = va_arg(*arguments, uintptr_t);
        put_number(line, &number, sizeof number, false, letter == 'x' ? 16 : 10);
    }
}

void __ubsan_describe(struct place *place, const char *format, ...)
{
    struct line line = {.length = 0};
    uint32_t position[] = {place->line, place->column};
    if (place->column == REPORTED)
        return;
    place->column = REPORTED;

    put_text(&line, place->file ? place->file : "<unknown>");
    for (int i = 0; i < 2; i++) {
        put(&line, ':');
        put_number(&line, &position[i], sizeof position[i], false, 10);
    }
    put_text(&line, ": runtime error: ");
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++)
        if (*format == '%')
            put_argument(&line, *++format, &arguments);
        else
            put(&line, *format);
    va_end(arguments);
    put(&line, '\n');
    flush(&line);

    const char *options = getenv("UBSAN_OPTIONS");
    if (options && (strstr(options, "halt_on_error=1") || strstr(options, "halt_on_error=true")))
        __ubsan_halt();
}
