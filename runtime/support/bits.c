/* Counting and reordering bits, and the arithmetic of -ftrapv. */

#include "support/integer.h"

[[noreturn]] void abort(void);

#if FOR_SPEED
const unsigned char __rcc_leading_zeros[256] = {
    8, 7, [2 ... 3] = 6, [4 ... 7] = 5, [8 ... 15] = 4, [16 ... 31] = 3, [32 ... 63] = 2, [64 ... 127] = 1,
};
#endif

int WORD(clz, 2)(word value)
{
    if (FOR_SPEED)
        return LEADING_ZEROS(value);
    int count = !value;
    for (int step = WORD_BITS / 2; step; step >>= 1)
        if (!(value >> (WORD_BITS - step)))
            value <<= step, count += step;
    return count;
}

int WORD(popcount, 2)(word value)
{
    int count = 0;
    if (!FOR_SPEED) {
        for (; value; value >>= 1)
            count += value & 1;
        return count;
    }
    const word ones = -1;
    value -= value >> 1 & ones / 3;
    value = (value & ones / 5) + (value >> 2 & ones / 5);
    value = (value + (value >> 4)) & ones / 17;
    for (int step = 8; step < WORD_BITS; step *= 2)
        value += value >> step;
    return value & 0xff;
}

int WORD(ctz, 2)(word value) { return value ? WORD_BITS - 1 - __builtin_clzl(value & -value) : WORD_BITS; }
int WORD(ffs, 2)(word value) { return value ? WORD(ctz, 2)(value) + 1 : 0; }
int WORD(parity, 2)(word value) { return __builtin_popcountl(value) & 1; }
int WORD(clrsb, 2)(signed_word value) { return WORD(clz, 2)(value < 0 ? ~value : value) - 1; }

int PAIR(clz, 2)(pair value)
{
    return high_word(value) ? WORD(clz, 2)(high_word(value)) : WORD_BITS + WORD(clz, 2)(value);
}
int PAIR(ctz, 2)(pair value) { return (word)value ? WORD(ctz, 2)(value) : WORD_BITS + WORD(ctz, 2)(high_word(value)); }
int PAIR(popcount, 2)(pair value) { return __builtin_popcountl(value) + __builtin_popcountl(high_word(value)); }
int PAIR(ffs, 2)(pair value) { return value ? PAIR(ctz, 2)(value) + 1 : 0; }
int PAIR(parity, 2)(pair value) { return WORD(parity, 2)(value ^ high_word(value)); }
int PAIR(clrsb, 2)(signed_pair value) { return PAIR(clz, 2)(value < 0 ? ~value : value) - 1; }

uint32_t __bswapsi2(uint32_t value)
{
    const uint32_t even_bytes = 0x00ff00ff;
    value = (value & even_bytes) << 8 | (value >> 8 & even_bytes);
    /* The compiler would see a reversal of bytes in the whole, and call this function. */
    __asm__("" : "+r"(value));
    return value << 16 | value >> 16;
}

uint64_t __bswapdi2(uint64_t value) { return (uint64_t)__bswapsi2(value) << 32 | __bswapsi2(value >> 32); }

#define TRAPPING_OPERATION(type, name, mode) \
    type __##name##v##mode##3(type left, type right) \
    { \
        if (__builtin_##name##_overflow(left, right, &left)) \
            abort(); \
        return left; \
    }

#define TRAPPING(type, mode) \
    TRAPPING_OPERATION(type, add, mode) \
    TRAPPING_OPERATION(type, sub, mode) \
    TRAPPING_OPERATION(type, mul, mode) \
    type __negv##mode##2(type value) { return __subv##mode##3(0, value); } \
    type __absv##mode##2(type value) { return value < 0 ? __negv##mode##2(value) : value; }

TRAPPING(int32_t, si)
TRAPPING(int64_t, di)
#if __riscv_xlen == 64
TRAPPING(__int128, ti)
#endif
