/* The embedded headers, with no C library behind them. */
/* { dg-do compile } */
/* { dg-options "-std=c11 -pedantic-errors -ffreestanding" } */

#include <float.h>
#include <iso646.h>
#include <limits.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdnoreturn.h>
#include <unwind.h>

#define CHECK(condition) _Static_assert(condition, #condition)
#define HAS_TYPE(value, type) _Generic(value, type: 1, default: 0)

CHECK(CHAR_MIN == 0 and CHAR_MAX == 255 and SCHAR_MIN == -128 and USHRT_MAX == 65535);
CHECK(UINT_MAX == (unsigned)-1 and ULONG_MAX == (unsigned long)-1 and LLONG_MIN == -0x7fffffffffffffff - 1);
CHECK(HAS_TYPE(USHRT_MAX, int) and HAS_TYPE(LONG_MIN, long) and HAS_TYPE(ULLONG_MAX, unsigned long long));
CHECK(HAS_TYPE(sizeof 0, size_t) and HAS_TYPE((char *)0 - (char *)0, ptrdiff_t) and HAS_TYPE(L'x', wchar_t));
CHECK(HAS_TYPE(INT64_C(1), int_least64_t) and HAS_TYPE(UINT32_MAX, uint32_t) and HAS_TYPE(U'x', uint_least32_t));
CHECK(sizeof(intptr_t) == sizeof(void *) and SIZE_MAX == (size_t)-1 and INT16_MIN == -32768);
CHECK(FLT_MANT_DIG == 24 and DBL_MIN_EXP == -1021 and LDBL_MANT_DIG == 113 and HAS_TYPE(DBL_MAX, double));
CHECK(alignof(max_align_t) == 16 and sizeof(bool) == true and sizeof(va_list) == sizeof(void *));

struct pair {
    char first;
    atomic_int second;
};
CHECK(offsetof(struct pair, second) == 4);
