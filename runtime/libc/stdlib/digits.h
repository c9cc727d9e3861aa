/* What the readers of numbers share. */

#pragma once

#include "support/common.h"

/* The value of a digit or a letter, or one that no base has. */
INLINE unsigned digit_value(int character)
{
    unsigned digit = character - '0', letter = (character | 32) - 'a';
    return digit < 10 ? digit : letter < 26 ? letter + 10 : 36;
}

INLINE bool is_space(int character) { return character == ' ' || (unsigned)character - '\t' < 5; }

/* A string, or a stream in which one can look a character ahead. */
struct source {
    const void *origin;
    /* For a stream: gives its next character, and with `takes` passes it. */
    int (*read)(const void *stream, bool takes);
    /* How many characters have been taken, and may be. */
    size_t taken, limit;
};

/* Negative at the end. */
int __rcc_peek(struct source *source);
void __rcc_take(struct source *source);
/* Takes the next character if, in lower case, it is this one. */
bool __rcc_accept(struct source *source, int wanted);

/* Reads as far as the text could still be a number, in a format of limbs.h. Returns what `taken` was at the end of the
   longest number in it, or 0. */
size_t __rcc_read_real(struct source *source, void *result, int format);
