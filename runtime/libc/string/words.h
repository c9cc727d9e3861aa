/* Working on strings a word at a time. An aligned word that holds any byte of a string can be read whole. */

#pragma once

#include "support/common.h"

typedef unsigned long word;

/* For a loop that takes few turns. */
#define ROLLED _Pragma("GCC unroll 1")

INLINE bool is_aligned(const void *place) { return (uintptr_t)place % sizeof(word) == 0; }

INLINE word repeated(unsigned char byte)
{
    word bytes = byte;
    for (size_t bits = 8; bits < 8 * sizeof(word); bits *= 2)
        bytes |= bytes << bits;
    return bytes;
}

INLINE bool has_zero_byte(word bytes)
{
    const word ones = (word)-1 / 255;
    return (bytes - ones) & ~bytes & ones << 7;
}
