/* The functions of `long double` are plain series and formulas in the type's own arithmetic. They are slow and small,
   and within a few ulps. */

#pragma once

typedef long double real;
#define SUFFIX l

#include "libc/math/coefficients.h"
#include "libc/math/common.h"
#include "support/limbs.h"

enum { FRACTION_BITS = QUAD };

#define PI 3.14159265358979323846264338327950288L
#define LN_2 0.693147180559945309417232121458176568L

#define is_no_number(x) isnan(x)
#define is_infinite(x) isinf(x)
#define is_zero(x) ((x) == 0)

/* 1 + z/d1 (1 + z/d2 (...)), where each divisor is the product of the next `step` integers from `first`. */
real __rcc_factorial_series(real z, int first, int step, int terms);
/* The sum of z^k / (2k + 3). */
real __rcc_odd_series(real z, int terms);
