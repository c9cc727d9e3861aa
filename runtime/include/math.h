/* Mathematics (C23 7.12). */

#ifndef _RCC_LIBC_MATH_H
#define _RCC_LIBC_MATH_H

#include <sys/cdefs.h>

#define HUGE_VAL (__builtin_huge_val())

/* Declares a function for each of the three types that its dialect has. Its name is pasted, so it may be a macro. */
#if __RCC_C99
#define __RCC_MATH(shape, name) shape(double, name); shape(float, name##f); shape(long double, name##l)
#else
#define __RCC_MATH(shape, name) shape(double, name)
#endif

#define __RCC_UNARY(type, name) type (name)(type)
#define __RCC_BINARY(type, name) type (name)(type, type)
#define __RCC_TERNARY(type, name) type (name)(type, type, type)
#define __RCC_WITH_INT(type, name) type (name)(type, int)
#define __RCC_WITH_LONG(type, name) type (name)(type, long)
#define __RCC_TOWARD(type, name) type (name)(type, long double)
#define __RCC_TO_INT(type, name) int (name)(type)
#define __RCC_TO_LONG(type, name) long (name)(type)
#define __RCC_TO_LONG_LONG(type, name) __extension__ long long (name)(type)
#define __RCC_AND_INT(type, name) type (name)(type, int *)
#define __RCC_AND_REAL(type, name) type (name)(type, type *)
#define __RCC_AND_QUOTIENT(type, name) type (name)(type, type, int *)
#define __RCC_OF_TEXT(type, name) type (name)(const char *)
#define __RCC_TO_PAIR(type, name) void (name)(type, type *, type *)

__RCC_MATH(__RCC_UNARY, acos);
__RCC_MATH(__RCC_UNARY, asin);
__RCC_MATH(__RCC_UNARY, atan);
__RCC_MATH(__RCC_BINARY, atan2);
__RCC_MATH(__RCC_UNARY, cos);
__RCC_MATH(__RCC_UNARY, sin);
__RCC_MATH(__RCC_UNARY, tan);
__RCC_MATH(__RCC_UNARY, cosh);
__RCC_MATH(__RCC_UNARY, sinh);
__RCC_MATH(__RCC_UNARY, tanh);
__RCC_MATH(__RCC_UNARY, exp);
__RCC_MATH(__RCC_AND_INT, frexp);
__RCC_MATH(__RCC_WITH_INT, ldexp);
__RCC_MATH(__RCC_UNARY, log);
__RCC_MATH(__RCC_UNARY, log10);
__RCC_MATH(__RCC_AND_REAL, modf);
__RCC_MATH(__RCC_BINARY, pow);
__RCC_MATH(__RCC_UNARY, sqrt);
__RCC_MATH(__RCC_UNARY, ceil);
__RCC_MATH(__RCC_UNARY, fabs);
__RCC_MATH(__RCC_UNARY, floor);
__RCC_MATH(__RCC_BINARY, fmod);

#if __RCC_C99
typedef float float_t;
typedef double double_t;

#define HUGE_VALF (__builtin_huge_valf())
#define HUGE_VALL (__builtin_huge_vall())
#undef INFINITY
#define INFINITY (__builtin_inff())
#undef NAN
#define NAN (__builtin_nanf(""))

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-__INT_MAX__)
#define FP_ILOGBNAN __INT_MAX__
#ifdef __FP_FAST_FMA
#define FP_FAST_FMA 1
#endif
#ifdef __FP_FAST_FMAF
#define FP_FAST_FMAF 1
#endif

#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling MATH_ERRNO

#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf_sign(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

__RCC_MATH(__RCC_UNARY, acosh);
__RCC_MATH(__RCC_UNARY, asinh);
__RCC_MATH(__RCC_UNARY, atanh);
__RCC_MATH(__RCC_UNARY, exp2);
__RCC_MATH(__RCC_UNARY, expm1);
__RCC_MATH(__RCC_TO_INT, ilogb);
__RCC_MATH(__RCC_UNARY, log1p);
__RCC_MATH(__RCC_UNARY, log2);
__RCC_MATH(__RCC_UNARY, logb);
__RCC_MATH(__RCC_WITH_INT, scalbn);
__RCC_MATH(__RCC_WITH_LONG, scalbln);
__RCC_MATH(__RCC_UNARY, cbrt);
__RCC_MATH(__RCC_BINARY, hypot);
__RCC_MATH(__RCC_UNARY, erf);
__RCC_MATH(__RCC_UNARY, erfc);
__RCC_MATH(__RCC_UNARY, lgamma);
__RCC_MATH(__RCC_UNARY, tgamma);
__RCC_MATH(__RCC_UNARY, nearbyint);
__RCC_MATH(__RCC_UNARY, rint);
__RCC_MATH(__RCC_TO_LONG, lrint);
__RCC_MATH(__RCC_TO_LONG_LONG, llrint);
__RCC_MATH(__RCC_UNARY, round);
__RCC_MATH(__RCC_TO_LONG, lround);
__RCC_MATH(__RCC_TO_LONG_LONG, llround);
__RCC_MATH(__RCC_UNARY, trunc);
__RCC_MATH(__RCC_BINARY, remainder);
__RCC_MATH(__RCC_AND_QUOTIENT, remquo);
__RCC_MATH(__RCC_BINARY, copysign);
__RCC_MATH(__RCC_OF_TEXT, nan);
__RCC_MATH(__RCC_BINARY, nextafter);
__RCC_MATH(__RCC_TOWARD, nexttoward);
__RCC_MATH(__RCC_BINARY, fdim);
__RCC_MATH(__RCC_BINARY, fmax);
__RCC_MATH(__RCC_BINARY, fmin);
__RCC_MATH(__RCC_TERNARY, fma);
#endif

#if __RCC_C23
__RCC_MATH(__RCC_UNARY, exp10);
__RCC_MATH(__RCC_UNARY, roundeven);
#endif

#if __RCC_EXTENDED
extern int signgam;
__RCC_MATH(__RCC_TO_PAIR, sincos);

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#endif

#endif
