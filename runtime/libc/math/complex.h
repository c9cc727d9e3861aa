/* The functions of <complex.h> for one type. The inverses follow Kahan's formulas, which get the branch cuts and the
   signs of zero right. The includer defines `real` and SUFFIX. */

#include <complex.h>

#include "libc/math/common.h"

typedef __typeof__(__builtin_complex((real)0, (real)0)) number;
#define MAKE(x, y) __builtin_complex((real)(x), (real)(y))

INLINE number times_i(number z) { return MAKE(-__imag__ z, __real__ z); }
INLINE number over_i(number z) { return MAKE(__imag__ z, -__real__ z); }
INLINE bool is_infinite(number z) { return isinf(__real__ z) || isinf(__imag__ z); }

/* A product in which zero outweighs an infinity, or no number. */
static real damped(real factor, real other)
{
    return factor == 0 && !isfinite(other) ? factor * (signbit(other) ? -1 : 1) : factor * other;
}

real NAME(creal)(number z) { return __real__ z; }
real NAME(cimag)(number z) { return __imag__ z; }
real NAME(cabs)(number z) { return NAME(hypot)(__real__ z, __imag__ z); }
real NAME(carg)(number z) { return NAME(atan2)(__imag__ z, __real__ z); }
number NAME(conj)(number z) { return MAKE(__real__ z, -__imag__ z); }
number NAME(cproj)(number z) { return is_infinite(z) ? MAKE(INFINITY, with_sign(0, __imag__ z)) : z; }

number NAME(cexp)(number z)
{
    real x = __real__ z, y = __imag__ z;
    if (isinf(x) && !isfinite(y))
        return x < 0 ? MAKE(0, 0) : MAKE(x, NAN);
    /* In halves, which overflow only if a part of the result does. */
    real half = NAME(exp)(x / 2);
    return y == 0 ? MAKE(NAME(exp)(x), y) : MAKE(half * NAME(cos)(y) * half, half * NAME(sin)(y) * half);
}

number NAME(clog)(number z)
{
    real large = absolute(__real__ z), small = absolute(__imag__ z), size;
    if (isless(large, small))
        SWAP(large, small);
    if (isgreater(large, 2))
        size = NAME(log)(NAME(hypot)(large / 2, small / 2)) + NAME(log)(2);
    else if (isgreater(large, 0.5f))
        size = NAME(log1p)((large - 1) * (large + 1) + small * small) / 2;
    else
        size = NAME(log)(NAME(cabs)(z));
    return MAKE(size, NAME(carg)(z));
}

number NAME(cpow)(number base, number exponent)
{
    if (base == 0 && (exponent == 0 || isgreater(__real__ exponent, 0)))
        return exponent == 0;
    return NAME(cexp)(exponent * NAME(clog)(base));
}

number NAME(csqrt)(number z)
{
    real x = __real__ z, y = __imag__ z;
    if (isinf(y) || z == 0)
        return MAKE(absolute(y), y);
    real scale = isgreater(absolute(x) + absolute(y), 1) ? 0.5f : 2, square = scale * scale;
    real large = NAME(sqrt)((absolute(x * square) + NAME(hypot)(x * square, y * square)) / 2) / scale;
    real small = absolute(y) / (2 * large);
    return isless(x, 0) ? MAKE(small, with_sign(large, y)) : MAKE(large, with_sign(small, y));
}

/* (f(x) cos(y), g(x) sin(y)), for the hyperbolic sine and cosine in either order. */
static number hyperbolic(real first, real second, real y)
{
    if (isinf(first) && !isfinite(y))
        return MAKE(INFINITY, NAN);
    return MAKE(damped(first, NAME(cos)(y)), y == 0 ? damped(y, second) : damped(second, NAME(sin)(y)));
}

number NAME(csinh)(number z) { return hyperbolic(NAME(sinh)(__real__ z), NAME(cosh)(__real__ z), __imag__ z); }
number NAME(ccosh)(number z) { return hyperbolic(NAME(cosh)(__real__ z), NAME(sinh)(__real__ z), __imag__ z); }

number NAME(ctanh)(number z)
{
    enum { SATURATED = 40 };
    real x = __real__ z, y = __imag__ z;
    if (y == 0)
        return MAKE(NAME(tanh)(x), y);
    real sine = NAME(sin)(y), cosine = NAME(cos)(y);
    if (isgreater(absolute(x), SATURATED) && (isfinite(y) || isinf(x)))
        return MAKE(with_sign(1, x), damped(4 * NAME(exp)(-2 * absolute(x)), sine * cosine));
    real odd = NAME(sinh)(x), divisor = odd * odd + cosine * cosine;
    return MAKE(x == 0 ? x : odd * NAME(cosh)(x) / divisor, sine * cosine / divisor);
}

number NAME(csin)(number z) { return over_i(NAME(csinh)(times_i(z))); }
number NAME(ccos)(number z) { return NAME(ccosh)(times_i(z)); }
number NAME(ctan)(number z) { return over_i(NAME(ctanh)(times_i(z))); }

/* Beyond this, 1 is lost beside the square of a number. */
INLINE bool is_huge(number z) { return isgreater(NAME(cabs)(z), 0x1p60f); }

/* The arc sine, or the arc cosine, whose imaginary parts differ only in sign. */
static number arc(number z, bool is_cosine)
{
    real x = __real__ z, y = __imag__ z, side = absolute(y), area;
    if (is_huge(z)) {
        area = with_sign(__real__ NAME(clog)(z) + NAME(log)(2), y);
    } else {
        number below = NAME(csqrt)(MAKE(1 - x, -y)), above = NAME(csqrt)(MAKE(1 + x, y));
        side = __real__ below * __real__ above - __imag__ below * __imag__ above;
        area = NAME(asinh)(__real__ below * __imag__ above - __imag__ below * __real__ above);
        if (x == 0 && isnan(y))
            side = 1;
    }
    return is_cosine ? MAKE(NAME(atan2)(side, x), -area) : MAKE(NAME(atan2)(x, side), area);
}

number NAME(casin)(number z) { return arc(z, false); }
number NAME(cacos)(number z) { return arc(z, true); }
number NAME(casinh)(number z) { return over_i(NAME(casin)(times_i(z))); }

number NAME(cacosh)(number z)
{
    number angle = NAME(cacos)(z);
    return MAKE(absolute(__imag__ angle), with_sign(__real__ angle, __imag__ z));
}

number NAME(catanh)(number z)
{
    real x = absolute(__real__ z), y = __imag__ z, area, angle;
    if (is_huge(z)) {
        real size = NAME(cabs)(z);
        area = isinf(size) ? 0 : x / size / size;
        angle = isnan(y) ? y : NAME(atan2)(with_sign(1, y), 0);
    } else {
        real distance = NAME(hypot)(1 - x, y);
        if (isless(distance, 0.5f))
            area = (NAME(log)(NAME(hypot)(1 + x, y)) - NAME(log)(distance)) / 2;
        else
            area = x == 0 ? 0 : NAME(log1p)(4 * x / (distance * distance)) / 4;
        angle = NAME(atan2)(2 * y, (1 - x) * (1 + x) - y * y) / 2;
    }
    return MAKE(with_sign(area, __real__ z), angle);
}

number NAME(catan)(number z) { return over_i(NAME(catanh)(times_i(z))); }
