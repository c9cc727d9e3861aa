/* The routines that compiled code calls, against the host's hardware. With ROUNDING, in every mode, with flags. */

#include "trials.h"

#include <fenv.h>

static void note_flags(void)
{
#ifdef ROUNDING
    static const int flags[] = {FE_INEXACT, FE_OVERFLOW, FE_DIVBYZERO, FE_INVALID};
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (size_t index = 0; index < COUNT(flags); index++)
        NOTE((char)!fetestexcept(flags[index]));
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(PICK(modes));
#endif
}

#define TRY(type, value) \
    ({ \
        volatile type result = (value); \
        note_flags(); \
        NOTE_REAL((type)result); \
        feclearexcept(FE_ALL_EXCEPT); \
    })

#define OPERATIONS(type, bits, range, times) \
    REPEAT(times) { \
        type first, second; \
        /* Products and quotients fall around 1, or around an end of the range. */ \
        int center = below(2) ? 0 : range / 2; \
        center = below(2) ? center : -center; \
        random_real(&first, sizeof first, center, bits / 2); \
        random_real(&second, sizeof second, below(2) ? center : -center, bits / 2); \
        if (!below(8)) \
            memcpy((char *)&second + 1, (char *)&first + 1, sizeof first - 1); \
        note(&first, sizeof first), note(&second, sizeof second); \
        volatile type x = first, y = second; \
        TRY(type, x + y), TRY(type, x - y), TRY(type, x * y), TRY(type, x / y); \
        NOTE((x < y) | (x <= y) << 1 | (x > y) << 2 | (x >= y) << 3 | (x == y) << 4 \
             | __builtin_isunordered(x, y) << 5); \
        feclearexcept(FE_ALL_EXCEPT); \
        static const int edges[] = {0, 0, 15, -20, 127, -138, 1023, -1048, 32, 48}; \
        random_real(&first, sizeof first, PICK(edges), 17); \
        note(&first, sizeof first); \
        x = first; \
        TRY(_Float16, x), TRY(float, x), TRY(double, x), TRY(quad, x); \
        if (x > -0x1p31f && x < 0x1p31f) \
            NOTE((int32_t)x); \
        if (x > -0x1p63f && x < 0x1p63f) \
            NOTE((int64_t)x); \
        if (x > -1 && x < 0x1p32f) \
            NOTE((uint32_t)x); \
        if (x > -1 && x < 0x1p64f) \
            NOTE((uint64_t)x); \
        feclearexcept(FE_ALL_EXCEPT); \
        volatile uint64_t whole = random_integer(); \
        TRY(type, (int32_t)whole), TRY(type, (uint32_t)whole), TRY(type, (int64_t)whole), TRY(type, whole); \
        end_trial(); \
    } \
    end_group(#type)

static uint64_t random_integer(void)
{
    uint64_t value;
    random_pattern(&value, sizeof value);
    value >>= below(2) ? below(64) : 0;
    return below(4) ? value : -value;
}

#define INTEGERS(signed_type, unsigned_type, first, second) \
    do { \
        volatile unsigned_type x = first, y = second; \
        NOTE((unsigned_type)x), NOTE((unsigned_type)y), NOTE(x * y); \
        if (y && y + 1) \
            NOTE(x / y), NOTE(x % y), NOTE((signed_type)x / (signed_type)y), NOTE((signed_type)x % (signed_type)y); \
    } while (0)

int main(void)
{
    OPERATIONS(float, 24, 128, 300);
    OPERATIONS(double, 53, 1024, 300);
    OPERATIONS(quad, 113, 16384, 60);
    REPEAT(500) {
        uint64_t first = random_integer(), second = random_integer();
        INTEGERS(int32_t, uint32_t, first, second);
        INTEGERS(int64_t, uint64_t, first, second);
        NOTE(__builtin_popcountll(first)), NOTE(__builtin_bswap64(first)), NOTE(__builtin_bswap32(first));
        NOTE(__builtin_clzll(first | 1)), NOTE(__builtin_ctzll(second | 1ull << 63)), NOTE(__builtin_clz(second | 1));
        end_trial();
    }
    end_group("integers");
#ifdef WIDE
    REPEAT(200) {
        unsigned __int128 wide[2];
        for (int index = 0; index < 2; index++)
            random_pattern(&wide[index], sizeof *wide), wide[index] >>= below(128);
        INTEGERS(__int128, unsigned __int128, wide[0], wide[1]);
        feclearexcept(FE_ALL_EXCEPT);
        TRY(float, wide[0] / 2), TRY(double, (__int128)wide[0]), TRY(quad, wide[0]);
        NOTE((__int128)(float)(wide[1] / 4)), NOTE((unsigned __int128)(double)(wide[1] / 2)),
            NOTE((__int128)-(quad)(wide[1] / 4));
        end_trial();
    }
    end_group("wide integers");
#endif
    return 0;
}
