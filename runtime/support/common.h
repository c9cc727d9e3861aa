/* What every source of the runtime may ask of the target. */

#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __OPTIMIZE_SIZE__
#define FOR_SPEED 0
#else
#define FOR_SPEED 1
#endif

#if defined __riscv_mul || defined __riscv_zmmul
#define HAS_MULTIPLY 1
#else
#define HAS_MULTIPLY 0
#endif

#ifdef __riscv_div
#define HAS_DIVIDE 1
#else
#define HAS_DIVIDE 0
#endif

/* Software heeds the rounding mode and raises flags only where hardware keeps them. */
#if defined __riscv_flen || defined __riscv_zfinx
#define HAS_FLOAT_STATUS 1
#else
#define HAS_FLOAT_STATUS 0
#endif

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define INLINE static inline __attribute__((always_inline))
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

#define QUOTE_(text) #text
#define QUOTE(text) QUOTE_(text)
#define JOIN_(first, second, third) first##second##third
#define JOIN(first, second, third) JOIN_(first, second, third)

/* Another name, which shares its target's member of the archive. It is weak, so a program may define it alone. */
#define ALIAS(name, target) extern __typeof__(target) name __attribute__((weak, alias(QUOTE(target))))

#define SWAP(first, second) \
    do { \
        __typeof__(first) held = first; \
        first = second; \
        second = held; \
    } while (0)

#define BIT_CAST(type, value) (((union { __typeof__(value) from; type to; }){value}).to)

/* For a value that is not zero. In line, a table is several times faster than a call. */
INLINE int leading_zeros_32(uint32_t value)
{
#if FOR_SPEED && !defined __riscv_zbb
    extern const unsigned char __rcc_leading_zeros[256];
    if (value >> 16)
        return value >> 24 ? __rcc_leading_zeros[value >> 24] : 8 + __rcc_leading_zeros[value >> 16];
    return value >> 8 ? 16 + __rcc_leading_zeros[value >> 8] : 24 + __rcc_leading_zeros[value];
#else
    return __builtin_clz(value);
#endif
}

INLINE int leading_zeros_64(uint64_t value)
{
#if FOR_SPEED && !defined __riscv_zbb
    return value >> 32 ? leading_zeros_32(value >> 32) : 32 + leading_zeros_32(value);
#else
    return __builtin_clzll(value);
#endif
}

#define LEADING_ZEROS(value) (sizeof(value) <= 4 ? leading_zeros_32(value) : leading_zeros_64(value))

/* As in the register fcsr. */
enum { INEXACT = 1, UNDERFLOW = 2, OVERFLOW = 4, DIVISION_BY_ZERO = 8, INVALID = 16 };
enum { TO_NEAREST, TOWARD_ZERO, DOWNWARD, UPWARD, TO_NEAREST_AWAY };

INLINE int rounding_mode(void)
{
    int mode = TO_NEAREST;
#if HAS_FLOAT_STATUS
    __asm__ volatile("frrm %0" : "=r"(mode));
#endif
    return mode;
}

INLINE void raise_flags([[maybe_unused]] int flags)
{
#if HAS_FLOAT_STATUS
    __asm__ volatile("csrs fflags, %0" : : "rK"(flags));
#endif
}

/* What to add to the bits that rounding drops, so that they carry if the magnitude goes up. */
#define ROUNDING_BIAS(mode, is_negative, is_odd, half) \
    ((mode) == TO_NEAREST                            ? (half) - 1 + (is_odd) \
     : (mode) == TO_NEAREST_AWAY                     ? (half) \
     : (mode) == ((is_negative) ? DOWNWARD : UPWARD) ? 2 * (half) - 1 \
                                                     : 0)
