/* Type-generic math (C23 7.27), for C libraries that leave it to the compiler. */

#ifndef _RCC_TGMATH_H
#define _RCC_TGMATH_H

#if __has_builtin(__builtin_tgmath) && __has_include_next(<tgmath.h>)
#include_next <tgmath.h>
#else

#include <complex.h>
#include <math.h>

/* An expression of the type that an argument counts as: an integer is a double. */
#define __rcc_kind(x) _Generic((x) + 0.0f, float: _Generic((x), float: 0.0f, default: 0.0), default: (x) + 0.0f)

#define __rcc_real(kind, name) _Generic(kind, float: name##f, long double: name##l, default: name)
#define __rcc_either(kind, real, complex) _Generic(kind, \
    float: real##f, long double: real##l, default: real, \
    float _Complex: complex##f, double _Complex: complex, long double _Complex: complex##l)
#define __rcc_complex(kind, name) __rcc_either(kind, name, name)

#define acos(x) __rcc_either(__rcc_kind(x), acos, cacos)(x)
#define asin(x) __rcc_either(__rcc_kind(x), asin, casin)(x)
#define atan(x) __rcc_either(__rcc_kind(x), atan, catan)(x)
#define acosh(x) __rcc_either(__rcc_kind(x), acosh, cacosh)(x)
#define asinh(x) __rcc_either(__rcc_kind(x), asinh, casinh)(x)
#define atanh(x) __rcc_either(__rcc_kind(x), atanh, catanh)(x)
#define cos(x) __rcc_either(__rcc_kind(x), cos, ccos)(x)
#define sin(x) __rcc_either(__rcc_kind(x), sin, csin)(x)
#define tan(x) __rcc_either(__rcc_kind(x), tan, ctan)(x)
#define cosh(x) __rcc_either(__rcc_kind(x), cosh, ccosh)(x)
#define sinh(x) __rcc_either(__rcc_kind(x), sinh, csinh)(x)
#define tanh(x) __rcc_either(__rcc_kind(x), tanh, ctanh)(x)
#define exp(x) __rcc_either(__rcc_kind(x), exp, cexp)(x)
#define log(x) __rcc_either(__rcc_kind(x), log, clog)(x)
#define sqrt(x) __rcc_either(__rcc_kind(x), sqrt, csqrt)(x)
#define fabs(x) __rcc_either(__rcc_kind(x), fabs, cabs)(x)
#define pow(x, y) __rcc_either(__rcc_kind(x) + __rcc_kind(y), pow, cpow)(x, y)

#define cbrt(x) __rcc_real(__rcc_kind(x), cbrt)(x)
#define ceil(x) __rcc_real(__rcc_kind(x), ceil)(x)
#define erf(x) __rcc_real(__rcc_kind(x), erf)(x)
#define erfc(x) __rcc_real(__rcc_kind(x), erfc)(x)
#define exp2(x) __rcc_real(__rcc_kind(x), exp2)(x)
#define expm1(x) __rcc_real(__rcc_kind(x), expm1)(x)
#define floor(x) __rcc_real(__rcc_kind(x), floor)(x)
#define ilogb(x) __rcc_real(__rcc_kind(x), ilogb)(x)
#define lgamma(x) __rcc_real(__rcc_kind(x), lgamma)(x)
#define llrint(x) __rcc_real(__rcc_kind(x), llrint)(x)
#define llround(x) __rcc_real(__rcc_kind(x), llround)(x)
#define log10(x) __rcc_real(__rcc_kind(x), log10)(x)
#define log1p(x) __rcc_real(__rcc_kind(x), log1p)(x)
#undef log2
#define log2(x) __rcc_real(__rcc_kind(x), log2)(x)
#define logb(x) __rcc_real(__rcc_kind(x), logb)(x)
#define lrint(x) __rcc_real(__rcc_kind(x), lrint)(x)
#define lround(x) __rcc_real(__rcc_kind(x), lround)(x)
#define nearbyint(x) __rcc_real(__rcc_kind(x), nearbyint)(x)
#define rint(x) __rcc_real(__rcc_kind(x), rint)(x)
#define round(x) __rcc_real(__rcc_kind(x), round)(x)
#define tgamma(x) __rcc_real(__rcc_kind(x), tgamma)(x)
#define trunc(x) __rcc_real(__rcc_kind(x), trunc)(x)
#define frexp(x, y) __rcc_real(__rcc_kind(x), frexp)(x, y)
#define ldexp(x, y) __rcc_real(__rcc_kind(x), ldexp)(x, y)
#define nexttoward(x, y) __rcc_real(__rcc_kind(x), nexttoward)(x, y)
#define scalbln(x, y) __rcc_real(__rcc_kind(x), scalbln)(x, y)
#define scalbn(x, y) __rcc_real(__rcc_kind(x), scalbn)(x, y)
#define atan2(x, y) __rcc_real(__rcc_kind(x) + __rcc_kind(y), atan2)(x, y)
#define copysign(x, y) __rcc_real(__rcc_kind(x) + __rcc_kind(y), copysign)(x, y)
#define fdim(x, y) __rcc_real(__rcc_kind(x) + __rcc_kind(y), fdim)(x, y)
#define fmax(x, y) __rcc_real(__rcc_kind(x) + __rcc_kind(y), fmax)(x, y)
#define fmin(x, y) __rcc_real(__rcc_kind(x) + __rcc_kind(y), fmin)(x, y)
#define fmod(x, y) __rcc_real(__rcc_kind(x) + __rcc_kind(y), fmod)(x, y)
#define hypot(x, y) __rcc_real(__rcc_kind(x) + __rcc_kind(y), hypot)(x, y)
#define nextafter(x, y) __rcc_real(__rcc_kind(x) + __rcc_kind(y), nextafter)(x, y)
#define remainder(x, y) __rcc_real(__rcc_kind(x) + __rcc_kind(y), remainder)(x, y)
#define remquo(x, y, z) __rcc_real(__rcc_kind(x) + __rcc_kind(y), remquo)(x, y, z)
#define fma(x, y, z) __rcc_real(__rcc_kind(x) + __rcc_kind(y) + __rcc_kind(z), fma)(x, y, z)

#define carg(x) __rcc_complex(__rcc_kind(x), carg)(x)
#define cimag(x) __rcc_complex(__rcc_kind(x), cimag)(x)
#define conj(x) __rcc_complex(__rcc_kind(x), conj)(x)
#define cproj(x) __rcc_complex(__rcc_kind(x), cproj)(x)
#define creal(x) __rcc_complex(__rcc_kind(x), creal)(x)

#endif

#endif
