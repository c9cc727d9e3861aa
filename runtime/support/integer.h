/* Words, pairs of words, and the names that the compiler's routines have for each. */

#pragma once

#include "support/common.h"

typedef unsigned long word;
typedef long signed_word;

#if __riscv_xlen == 64
typedef unsigned __int128 pair;
typedef __int128 signed_pair;
#define WORD(name, operands) __##name##di##operands
#define PAIR(name, operands) __##name##ti##operands
#else
typedef uint64_t pair;
typedef int64_t signed_pair;
#define WORD(name, operands) __##name##si##operands
#define PAIR(name, operands) __##name##di##operands
#endif

enum { WORD_BITS = __riscv_xlen };

INLINE word high_word(pair value) { return value >> WORD_BITS; }
INLINE pair make_pair(word high, word low) { return (pair)high << WORD_BITS | low; }
