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

INLINE int peek_here(struct source *source)
{
    if (UNLIKELY(source->taken == source->limit))
        return -1;
    if (UNLIKELY(source->read))
        return source->read(source->origin, false);
    int character = ((const unsigned char *)source->origin)[source->taken];
    return character ? character : -1;
}

INLINE void take_here(struct source *source)
{
    source->taken++;
    if (UNLIKELY(source->read))
        source->read(source->origin, true);
}

INLINE bool accept_here(struct source *source, int wanted)
{
    int character = FOR_SPEED ? peek_here(source) : __rcc_peek(source);
    if (character != wanted && !(wanted >= 'a' && character + 32 == wanted))
        return false;
    FOR_SPEED ? take_here(source) : __rcc_take(source);
    return true;
}

#if FOR_SPEED
#define peek peek_here
#define take take_here
#define accept accept_here
#else
#define peek __rcc_peek
#define take __rcc_take
#define accept __rcc_accept
#endif

/* Reads as far as the text could still be a number, in a format of limbs.h. Returns what `taken` was at the end of the
   longest number in it, or 0. */
size_t __rcc_read_real(struct source *source, void *result, int format);
