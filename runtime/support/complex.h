/* The routines of complex.c for one type. They take a + bi and c + di. */

#define FABS JOIN(__builtin_, fabs, SUFFIX)
#define COPYSIGN JOIN(__builtin_, copysign, SUFFIX)
#define direction JOIN(direction_, LETTER, )

/* Replaces an infinite number by a finite one that points the same way, and says whether it was infinite. */
static bool direction(real *x, real *y)
{
    bool is_x_infinite = __builtin_isinf(*x), is_y_infinite = __builtin_isinf(*y);
    if (!is_x_infinite && !is_y_infinite)
        return false;
    *x = COPYSIGN(is_x_infinite, *x), *y = COPYSIGN(is_y_infinite, *y);
    return true;
}

real _Complex JOIN(__mul, LETTER, c3)(real a, real b, real c, real d)
{
    real x = a * c - b * d, y = a * d + b * c;
    if (UNLIKELY(x != x && y != y)) {
        real parts[] = {a, b, c, d};
        bool is_infinite = false;
        for (int index = 0; index < 4; index++)
            is_infinite |= __builtin_isinf(parts[index / 2] * parts[2 + index % 2]) != 0;
        is_infinite |= direction(&parts[0], &parts[1]);
        is_infinite |= direction(&parts[2], &parts[3]);
        for (int index = 0; index < 4; index++)
            if (parts[index] != parts[index])
                parts[index] = COPYSIGN(0, parts[index]);
        if (is_infinite) {
            x = (real)__builtin_inff() * (parts[0] * parts[2] - parts[1] * parts[3]);
            y = (real)__builtin_inff() * (parts[0] * parts[3] + parts[1] * parts[2]);
        }
    }
    return __builtin_complex(x, y);
}

/* Smith's method, which divides through by the divisor's greater part. */
real _Complex JOIN(__div, LETTER, c3)(real a, real b, real c, real d)
{
    if (FABS(c) < FABS(d)) {
        /* Both are multiplied by -i. */
        real old_a = a, old_c = c;
        a = b, b = -old_a, c = d, d = -old_c;
    }
    const real large = LIMIT(MAX) / 2, small = LIMIT(MIN) / LIMIT(EPSILON);
    real greatest = FABS(a) > FABS(b) ? FABS(a) : FABS(b), scale = 1;
    if (FABS(c) >= large || (greatest >= large && FABS(c) > 1))
        scale = 0.5f;
    else if ((FABS(c) < small || FABS(a) < small || FABS(b) < small) && FABS(c) + greatest < large * LIMIT(EPSILON))
        scale = 1 / LIMIT(EPSILON);
    a *= scale, b *= scale, c *= scale, d *= scale;

    real ratio = d / c, divisor = c + d * ratio;
    bool is_ratio_lost = FABS(ratio) < LIMIT(MIN);
    real x = (a + (is_ratio_lost ? d * (b / c) : b * ratio)) / divisor;
    real y = (b - (is_ratio_lost ? d * (a / c) : a * ratio)) / divisor;
    if (UNLIKELY(x != x && y != y)) {
        real factor = __builtin_inff();
        if (c == 0 && d == 0)
            return __builtin_complex(COPYSIGN(factor, c) * a, COPYSIGN(factor, c) * b);
        if (__builtin_isfinite(a) && __builtin_isfinite(b) && direction(&c, &d))
            factor = 0;
        else if (!__builtin_isfinite(c) || !__builtin_isfinite(d) || !direction(&a, &b))
            return __builtin_complex(x, y);
        x = factor * (a * c + b * d), y = factor * (b * c - a * d);
    }
    return __builtin_complex(x, y);
}

real JOIN(__powi, LETTER, f2)(real base, int exponent)
{
    real power = exponent & 1 ? base : 1;
    for (unsigned rest = exponent < 0 ? -(unsigned)exponent : (unsigned)exponent; rest >>= 1;) {
        base *= base;
        if (rest & 1)
            power *= base;
    }
    return exponent < 0 ? 1 / power : power;
}

#undef real
#undef LETTER
#undef SUFFIX
#undef LIMIT
