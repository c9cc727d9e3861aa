/* What the program's formats can hold. When the driver has seen every one, it compiles printf or scanf for just those,
   and names a bit for each character that is in any of their conversions. Otherwise everything is there.

   Some characters stand for more: '1' for a width, 'j' for any length of 64 bits, 'S' for a wide character or string,
   and '>' for output to a stream. */

#pragma once

#include "support/common.h"

#ifndef USED_BELOW_64
#define USED_BELOW_64 (~0ull)
#define USED_FROM_64 (~0ull)
#endif

#define USES(character) ((((character) < 64 ? USED_BELOW_64 : USED_FROM_64) >> (character) % 64 & 1) != 0)
#define USES_LETTER(lower) (USES(lower) || USES((lower) - 32))

/* Whether a character is one that the program uses. */
#define IS(value, character) (USES(character) && (value) == (character))
#define IS_LETTER(value, lower) (IS(value, lower) || IS(value, (lower) - 32))

#define USES_REALS (USES_LETTER('f') || USES_LETTER('e') || USES_LETTER('g') || USES_LETTER('a'))
#define IS_REAL(value) \
    (IS_LETTER(value, 'f') || IS_LETTER(value, 'e') || IS_LETTER(value, 'g') || IS_LETTER(value, 'a'))

/* Reads the length of a conversion, and returns the bytes of its integer. `is_long` tells of an 'l', and `is_longest`
   of an 'L'. */
INLINE unsigned read_length(const unsigned char **format, bool *is_long, bool *is_longest)
{
    unsigned size = sizeof(int);
    *is_long = *is_longest = false;
    for (;; ++*format) {
        int letter = **format;
        if (IS(letter, 'h')) {
            size /= 2;
        } else if (IS(letter, 'l')) {
            size = USES('j') && *is_long ? sizeof(long long) : sizeof(long);
            *is_long = true;
        } else if (IS(letter, 'z') || IS(letter, 't')) {
            size = sizeof(size_t);
        } else if (IS(letter, 'j') || IS(letter, 'L')) {
            size = sizeof(long long);
            *is_longest = true;
        } else if (IS(letter, 'w')) {
            /* C23's wN and wfN. The fast types of up to 32 bits are ints. */
            bool is_fast = (*format)[1] == 'f';
            *format += is_fast;
            for (size = 0; (unsigned)(*format)[1] - '0' < 10;)
                size = 10 * size + (*++*format - '0');
            size = is_fast && size < 32 ? sizeof(int) : size / 8;
        } else {
            return size;
        }
    }
}

/* The widest integer that the program's formats have. */
#if USES('j') || USES('w')
typedef unsigned long long widest;
#else
typedef unsigned long widest;
#endif

/* Stores the low bytes of an integer. */
INLINE void store_integer(void *object, unsigned size, widest value)
{
    for (unsigned char *byte = object; size--; value >>= 8)
        *byte++ = value;
}

/* The body of a function that hands its variable arguments on. */
#define RETURN_WITH_ARGUMENTS(call) \
    do { \
        va_list arguments; \
        va_start(arguments, format); \
        int length = call; \
        va_end(arguments); \
        return length; \
    } while (0)
