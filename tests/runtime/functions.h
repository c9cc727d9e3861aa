/* The functions of <math.h> that functions.c calls and judge.c checks. A row has the name, MPFR's name, whether the
   result must be correctly rounded, and the center and spread of the arguments' exponents. */

#define FUNCTIONS(UNARY, BINARY, TERNARY) \
    UNARY(sin, sin, 0, 0, 14) UNARY(cos, cos, 0, 0, 14) UNARY(tan, tan, 0, 0, 14) \
    UNARY(asin, asin, 0, -3, 3) UNARY(acos, acos, 0, -3, 3) UNARY(atan, atan, 0, 0, 5) BINARY(atan2, atan2, 0, 0, 3) \
    UNARY(sinh, sinh, 0, 2, 8) UNARY(cosh, cosh, 0, 2, 8) UNARY(tanh, tanh, 0, 0, 5) \
    UNARY(asinh, asinh, 0, 0, 6) UNARY(acosh, acosh, 0, 1, 1) UNARY(atanh, atanh, 0, -3, 3) \
    UNARY(exp, exp, 0, 2, 8) UNARY(exp2, exp2, 0, 2, 8) UNARY(exp10, exp10, 0, 2, 7) UNARY(expm1, expm1, 0, 0, 7) \
    UNARY(log, log, 0, 0, 2) UNARY(log2, log2, 0, 0, 2) UNARY(log10, log10, 0, 0, 2) UNARY(log1p, log1p, 0, -1, 4) \
    BINARY(pow, pow, 0, 0, 4) UNARY(cbrt, cbrt, 0, 0, 9) BINARY(hypot, hypot, 0, 0, 4) \
    UNARY(erf, erf, 0, 0, 2) UNARY(erfc, erfc, 0, 1, 3) \
    UNARY(tgamma, gamma, 0, 3, 4) UNARY(lgamma, log_gamma, 0, 2, 4) \
    UNARY(sqrt, sqrt, 1, 0, 9) TERNARY(fma, fma, 1, 0, 9) \
    BINARY(fmod, fmod, 1, 0, 9) BINARY(remainder, remainder, 1, 0, 3) \
    UNARY(floor, rint_floor, 1, 20, 35) UNARY(ceil, rint_ceil, 1, 3, 5) UNARY(trunc, rint_trunc, 1, 3, 5) \
    UNARY(round, rint_round, 1, 3, 5) UNARY(rint, rint_roundeven, 1, 3, 5) BINARY(fdim, dim, 1, 0, 3)

/* What passes between the two. */
struct call {
    unsigned char function, size, arguments[3][16], result[16];
};
