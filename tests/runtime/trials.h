/* What the programs here share. Each is built for the host too, and prints the same there. A group of trials is summed
   up in one line, and with SHOW_ALL each has its own. SCALE multiplies their number. */

#define _GNU_SOURCE
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifndef SCALE
#define SCALE 1
#endif

#ifdef __riscv
typedef long double quad;
#else
typedef _Float128 quad;
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) (array)[below(COUNT(array))]
#define REPEAT(times) for (long trial = 0; trial < (long)(times) * SCALE; trial++)

static uint32_t random_state = 1, digest;

static inline uint32_t random_bits(void)
{
    random_state ^= random_state << 13;
    random_state ^= random_state >> 17;
    return random_state ^= random_state << 5;
}

static inline unsigned below(unsigned limit) { return (random_bits() >> 8) % limit; }

/* Long runs of ones and zeros are what find faults in carries and rounding. */
static inline void random_pattern(void *bytes, size_t size)
{
    unsigned char *byte = bytes;
    unsigned style = below(4), fill = 0;
    for (size_t index = 0; index < size; index++) {
        uint32_t bits = random_bits();
        if (bits >> 8 & 3 && style) {
            byte[index] = fill;
        } else {
            byte[index] = style == 1 ? 1u << (bits & 7) : style == 2 ? 0xffu << (bits & 7) : bits;
            fill = bits >> 12 & 1 ? 0xff : 0;
        }
    }
}

/* A number of 2, 4, 8 or 16 bytes. Its exponent is at an end of the range, or within `spread` of `center`. */
static inline void random_real(void *bytes, size_t size, int center, int spread)
{
    int width = size == 2 ? 5 : size == 4 ? 8 : size == 8 ? 11 : 15, special = (1 << width) - 1, shift = 15 - width;
    unsigned char *top = (unsigned char *)bytes + size - 2;
    random_pattern(bytes, size);
    int exponent = special / 2 + center - spread + (int)below(2 * spread + 1);
    switch (below(32)) {
    case 0: memset(bytes, 0, size), exponent = below(2) * special; break;
    case 1: memset(bytes, 0, size); break;
    case 2: exponent = below(3); break;
    case 3: exponent = special - below(3); break;
    case 4: exponent = below(special); break;
    }
    exponent = exponent < 0 ? 0 : exponent > special ? special - 1 : exponent;
    unsigned head = ((top[1] << 8 | top[0]) & ((1 << shift) - 1)) | exponent << shift | below(2) << 15;
    top[0] = head, top[1] = head >> 8;
}

static inline void note(const void *bytes, size_t size)
{
    for (size_t index = size; index--;) {
        digest = (digest << 5) + digest + (digest >> 27) + ((const unsigned char *)bytes)[index];
#ifdef SHOW_ALL
        printf("%02x%s", ((const unsigned char *)bytes)[index], index ? "" : " ");
#endif
    }
}

#define NOTE(value) ({ __auto_type noted = (value); note(&noted, sizeof noted); })
/* The bits of a NaN differ between machines. */
#define NOTE_REAL(value) ({ __auto_type real = (value); real != real ? note("nan", 3) : note(&real, sizeof real); })

static inline void note_text(const char *text)
{
#ifdef SHOW_ALL
    printf("[%s] ", text);
#else
    note(text, strlen(text));
#endif
}

static inline void end_trial(void)
{
#ifdef SHOW_ALL
    putchar('\n');
#endif
}

static inline void end_group(const char *name)
{
    printf("%s %08lx\n", name, (unsigned long)digest);
    digest = 0;
}
