/* Reading integers, and the small functions of <stdlib.h> and <inttypes.h> on them. */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "libc/stdlib/digits.h"

enum { LARGEST_BASE = 36, DIGIT_BITS = 6 };

/* The top bits of the value are multiplied apart, which finds overflow with no division and no wider type. */
#define READER(name, type) \
    unsigned type name(const char *start, char **end, unsigned base, bool is_signed) \
    { \
        enum { LOW_BITS = 8 * sizeof(type) - DIGIT_BITS }; \
        const unsigned type low_mask = ((unsigned type)1 << LOW_BITS) - 1; \
        const char *text = start; \
        while (is_space(*text)) \
            text++; \
        bool is_negative = *text == '-'; \
        text += is_negative || *text == '+'; \
        if (*text == '0' && !(base & ~16) && (text[1] | 32) == 'x' && digit_value(text[2]) < 16) \
            text += 2, base = 16; \
        if (!base) \
            base = *text == '0' ? 8 : 10; \
        if (base - 2 > LARGEST_BASE - 2) \
            errno = EINVAL, base = 0; \
        unsigned type value = 0; \
        unsigned excess = 0; \
        for (unsigned digit; (digit = digit_value(*text)) < base; start = ++text) { \
            if (!FOR_SPEED || value >> (LOW_BITS - DIGIT_BITS)) \
                excess |= (value >> LOW_BITS) * base + (((value & low_mask) * base + digit) >> LOW_BITS); \
            value = (FOR_SPEED && !HAS_MULTIPLY && base == 10 ? value * 10 : value * base) + digit; \
        } \
        if (end) \
            *end = (char *)start; \
        unsigned type limit = is_signed ? ((unsigned type)-1 >> 1) + is_negative : (unsigned type)-1; \
        if (excess >> DIGIT_BITS || value > limit) { \
            errno = ERANGE; \
            return limit; \
        } \
        return is_negative ? -value : value; \
    }

READER(__rcc_read_long, long)
#if __riscv_xlen == 32
READER(__rcc_read_long_long, long long)
#else
#define __rcc_read_long_long __rcc_read_long
#endif

#define PARAMETERS const char *restrict text, char **restrict end, int base

long strtol(PARAMETERS) { return __rcc_read_long(text, end, base, true); }
unsigned long strtoul(PARAMETERS) { return __rcc_read_long(text, end, base, false); }
long long strtoll(PARAMETERS) { return __rcc_read_long_long(text, end, base, true); }
unsigned long long strtoull(PARAMETERS) { return __rcc_read_long_long(text, end, base, false); }
intmax_t strtoimax(PARAMETERS) { return __rcc_read_long_long(text, end, base, true); }
uintmax_t strtoumax(PARAMETERS) { return __rcc_read_long_long(text, end, base, false); }

long atol(const char *text)
{
    while (is_space(*text))
        text++;
    bool is_negative = *text == '-';
    text += is_negative || *text == '+';
    unsigned long value = 0;
    for (unsigned digit; (digit = *text++ - '0') < 10;)
        value = value * 10 + digit;
    return is_negative ? -value : value;
}

int atoi(const char *text) { return atol(text); }
long long atoll(const char *text) { return strtoll(text, NULL, 10); }

char *utoa(unsigned value, char *text, int base)
{
    *text = 0;
    if (base < 2 || base > 36)
        return NULL;
    char *end = text;
    for (unsigned rest = value; end++, rest /= base;) {}
    *end = 0;
    for (; end != text; value /= base)
        *--end = value % base + (value % base < 10 ? '0' : 'a' - 10);
    return text;
}

/* As in newlib, only a decimal number has a sign. */
char *itoa(int value, char *text, int base)
{
    if (base != 10 || value >= 0)
        return utoa(value, text, base);
    *text = '-';
    return utoa(-(unsigned)value, text + 1, base) - 1;
}

int abs(int value) { return value < 0 ? -value : value; }
long labs(long value) { return value < 0 ? -value : value; }
long long llabs(long long value) { return value < 0 ? -value : value; }
intmax_t imaxabs(intmax_t value) { return value < 0 ? -value : value; }
div_t div(int dividend, int divisor) { return (div_t){dividend / divisor, dividend % divisor}; }
ldiv_t ldiv(long dividend, long divisor) { return (ldiv_t){dividend / divisor, dividend % divisor}; }
lldiv_t lldiv(long long dividend, long long divisor) { return (lldiv_t){dividend / divisor, dividend % divisor}; }
imaxdiv_t imaxdiv(intmax_t dividend, intmax_t divisor) { return (imaxdiv_t){dividend / divisor, dividend % divisor}; }

/* The seed less one, so that it starts in .bss. */
unsigned __rcc_random_state;

void srand(unsigned seed) { __rcc_random_state = seed - 1; }

/* A counter that steps by the golden ratio, and is then mixed. */
INLINE int next_random(unsigned *state)
{
    const uint32_t step = 0x9e3779b9;
    uint32_t bits = *state += step;
    for (int turn = 0; turn < 2; turn++)
        bits = (bits ^ bits >> 15) * step;
    return (bits ^ bits >> 16) & RAND_MAX;
}

int rand(void) { return next_random(&__rcc_random_state); }
int rand_r(unsigned *state) { return next_random(state); }

ALIAS(srandom, srand);
long random(void) { return rand(); }
