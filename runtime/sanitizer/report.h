/* What the compiler tells a handler of -fsanitize=undefined, and the making of its report. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct place {
    const char *file;
    uint32_t line, column;
};

struct type {
    enum : uint16_t { INTEGER, REAL } kind;
    /* Of an integer: the logarithm of its bits, doubled, plus 1 if it is signed. Of a real: its bits. */
    uint16_t detail;
    char name[];
};

/* The bits of a number that fits a word, or else its address. */
typedef uintptr_t value;

/* Prints a line, unless one has been printed for this place. In the format, each of these takes an argument:
   %s a string, %u and %x a uintptr_t, %t the name of a type, and %v a type followed by an integer value of it. */
void __ubsan_describe(struct place *, const char *format, ...);

[[noreturn]] void __ubsan_halt(void);

/* Defines a handler, and its twin that ends the program. */
#define HANDLER(name, arguments, ...)                                                                 \
    void __ubsan_handle_##name(__VA_ARGS__);                                                          \
    void __ubsan_handle_##name##_abort(__VA_ARGS__) { __ubsan_handle_##name arguments, __ubsan_halt(); } \
    void __ubsan_handle_##name(__VA_ARGS__)

static inline unsigned bits_of(const struct type *type)
{
    return type->kind == REAL ? type->detail : 1u << (type->detail >> 1);
}

/* Where the bytes of a value are, the lowest first. */
static inline const unsigned char *bytes_of(const struct type *type, const value *number)
{
    return bits_of(type) <= 8 * sizeof *number ? (const unsigned char *)number : (const unsigned char *)*number;
}

static inline bool is_negative(const struct type *type, value number)
{
    return type->kind == INTEGER && type->detail & 1 && bytes_of(type, &number)[bits_of(type) / 8 - 1] & 0x80;
}
