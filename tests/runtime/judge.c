/* Reads the calls that functions.c wrote, checks each against MPFR, and prints the worst errors in ulps. */

#include <math.h>
#include <stdio.h>
#include <string.h>

#include <mpfr.h>

#include "functions.h"

enum { PRECISION = 300, FORMATS = 3 };

static const struct format {
    int bytes, precision, greatest;
} formats[] = {{4, 24, 128}, {8, 53, 1024}, {16, 113, 16384}};

#define NAME(name, oracle, is_exact, center, spread) {#name, is_exact},
static const struct { const char *name; int is_exact; } functions[] = {FUNCTIONS(NAME, NAME, NAME)};
enum { COUNT = sizeof functions / sizeof *functions };

static int mpfr_log_gamma(mpfr_t result, mpfr_t x, mpfr_rnd_t mode) { return mpfr_lgamma(result, &(int){0}, x, mode); }

static void decode(mpfr_t value, const unsigned char *bytes, const struct format *format)
{
    mpz_t bits, head;
    mpz_inits(bits, head, NULL);
    mpz_import(bits, format->bytes, -1, 1, 0, 0, bytes);
    mpz_fdiv_q_2exp(head, bits, format->precision - 1);
    mpz_fdiv_r_2exp(bits, bits, format->precision - 1);
    long special = 2 * format->greatest - 1, exponent = mpz_get_ui(head) & special;
    if (exponent == special) {
        mpfr_set_d(value, mpz_sgn(bits) ? NAN : INFINITY, MPFR_RNDN);
    } else {
        if (exponent)
            mpz_setbit(bits, format->precision - 1);
        mpfr_set_z_2exp(value, bits, exponent + !exponent - format->greatest - format->precision + 2, MPFR_RNDN);
    }
    mpfr_setsign(value, value, bytes[format->bytes - 1] >> 7, MPFR_RNDN);
    mpz_clears(bits, head, NULL);
}

static int evaluate(mpfr_t result, int function, mpfr_t x[])
{
#define UNARY(name, oracle, ...) if (!function--) return mpfr_##oracle(result, x[0], MPFR_RNDN);
#define BINARY(name, oracle, ...) if (!function--) return mpfr_##oracle(result, x[0], x[1], MPFR_RNDN);
#define TERNARY(name, oracle, ...) if (!function--) return mpfr_##oracle(result, x[0], x[1], x[2], MPFR_RNDN);
    FUNCTIONS(UNARY, BINARY, TERNARY)
    return 0;
}

static int is_same(mpfr_t left, mpfr_t right)
{
    return mpfr_nan_p(left) ? mpfr_nan_p(right)
                            : mpfr_equal_p(left, right) && !mpfr_signbit(left) == !mpfr_signbit(right);
}

/* A wrong special value, or a wrong exact result, is infinitely far off. */
static double error_of(const struct call *call, const struct format *format, mpfr_t x[], mpfr_t result)
{
    MPFR_DECL_INIT(exact, PRECISION);
    mpfr_t rounded;
    mpfr_init2(rounded, format->precision);
    long least = 4 - format->greatest - format->precision;
    int direction = evaluate(rounded, call->function, x);
    mpfr_set_emin(least), mpfr_set_emax(format->greatest);
    mpfr_subnormalize(rounded, mpfr_check_range(rounded, direction, MPFR_RNDN), MPFR_RNDN);
    mpfr_set_emin(MPFR_EMIN_DEFAULT), mpfr_set_emax(MPFR_EMAX_DEFAULT);
    int is_right = is_same(result, rounded), is_special = !mpfr_number_p(rounded) || !mpfr_number_p(result);
    mpfr_clear(rounded);
    if (is_right || is_special || functions[call->function].is_exact)
        return is_right ? 0 : INFINITY;
    evaluate(exact, call->function, x);
    if (mpfr_zero_p(exact))
        return INFINITY;
    long unit = mpfr_get_exp(exact) - format->precision;
    mpfr_sub(exact, exact, result, MPFR_RNDN);
    mpfr_div_2si(exact, exact, unit < least ? least - 1 : unit, MPFR_RNDN);
    return fabs(mpfr_get_d(exact, MPFR_RNDN));
}

/* What docs/runtime.md promises. */
static double limit_of(const char *name, const struct format *format)
{
    if (format->bytes < 16)
        return 1;
    return !strcmp(name, "lgamma") ? 0x1p80 : strstr("pow erfc tgamma", name) && strcmp(name, "erf") ? 2000 : 8;
}

int main(void)
{
    static double worst[COUNT][FORMATS];
    static long calls[COUNT][FORMATS];
    mpfr_t x[3], result;
    mpfr_inits2(PRECISION, x[0], x[1], x[2], result, NULL);
    int faults = 0;
    for (struct call call; fread(&call, sizeof call, 1, stdin);) {
        int kind = call.size / 8;
        for (int index = 0; index < 3; index++)
            decode(x[index], call.arguments[index], &formats[kind]);
        decode(result, call.result, &formats[kind]);
        const char *name = functions[call.function].name;
        double error = error_of(&call, &formats[kind], x, result);
        calls[call.function][kind]++;
        if (error >= limit_of(name, &formats[kind]) && error > worst[call.function][kind])
            faults++, mpfr_printf("%s of %d bytes (%Ra, %Ra, %Ra) is %Ra: %g ulps\n", name, call.size, x[0], x[1], x[2],
                                  result, error);
        worst[call.function][kind] = fmax(worst[call.function][kind], error);
    }
    for (int function = 0; function < COUNT; function++) {
        printf("%-10s", functions[function].name);
        for (int kind = 0; kind < FORMATS; kind++) {
            printf(worst[function][kind] ? " %8.3f" : "  correct", worst[function][kind]);
            faults += !calls[function][kind];
        }
        putchar('\n');
    }
    return faults != 0;
}
