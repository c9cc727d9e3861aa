/* { dg-do run } */
/* { dg-additional-options "-std=gnu23" } */

#define __STDC_WANT_IEC_60559_TYPES_EXT__
#include <float.h>

#define CHECK(type, suffix, loud)                                                                                   \
    do {                                                                                                            \
        static volatile type values[] = { loud, -loud, __builtin_nans##suffix("1"), __builtin_nan##suffix(""),      \
                                          __builtin_inf##suffix(), 1, 0 };                                          \
        static_assert(__builtin_issignaling(loud) && !__builtin_issignaling(__builtin_nan##suffix("")));            \
        for (int index = 0; index < 7; index++) {                                                                   \
            if (__builtin_issignaling(values[index]) != (index < 3)) return __LINE__;                               \
            if (__builtin_iseqsig(values[index], values[index]) != (index > 3)) return __LINE__;                    \
        }                                                                                                           \
    } while (0)

static_assert(__builtin_nextafterf(1, 2) == 1 + FLT_EPSILON && __builtin_nextafter(-1, 0) == -1 + DBL_EPSILON / 2);
static_assert(__builtin_fdim(5, 3) == 2 && __builtin_fdim(3, 5) == 0);

int main(void) {
        static volatile _Float16 loud = -__builtin_nansf16(""), quiet = __builtin_nanf16("");
    if (!__builtin_issignaling(loud) || __builtin_issignaling(quiet)) return 1;
    #ifdef __riscv_flen
    static volatile float nan = __builtin_nanf("");
    unsigned flags;
    asm volatile("fsflags zero" ::: "memory");
    volatile int is_equal = __builtin_iseqsig(nan, 1.0f);
    asm volatile("frflags %0" : "=r"(flags) :: "memory");
    if (is_equal || flags != 16) return 2;
#endif
CHECK(_Float32, f32, FLT32_SNAN);
    CHECK(_Float64, f64, FLT64_SNAN);
    CHECK(_Float128, f128, FLT128_SNAN);
    return 0;
}
