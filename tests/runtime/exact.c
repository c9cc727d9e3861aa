/* The functions of <math.h> whose results leave no choice, errno, and complex arithmetic, against the host's. */

#include "trials.h"

#include <complex.h>
#include <errno.h>
#include <math.h>

#ifdef __riscv
#define QUAD_SUFFIX l
#else
#define QUAD_SUFFIX f128
#endif

#define JOIN(name, suffix) name##suffix

#define EXACT(type, suffix, range) \
    REPEAT(sizeof(type) == 16 ? 20 : 100) { \
        type x, y, whole; \
        int power, scale = (int)below(4 * range) - 2 * range; \
        random_real(&x, sizeof x, 10, 20), random_real(&y, sizeof y, 0, 4); \
        note(&x, sizeof x), note(&y, sizeof y); \
        NOTE_REAL(JOIN(frexp, suffix)(x, &power)), NOTE(isfinite(x) ? power : 0); \
        NOTE_REAL(JOIN(ldexp, suffix)(x, scale)), NOTE_REAL(JOIN(logb, suffix)(x)); \
        NOTE_REAL(JOIN(modf, suffix)(x, &whole)), NOTE_REAL(whole), NOTE_REAL(JOIN(nextafter, suffix)(x, y)); \
        NOTE_REAL(JOIN(nearbyint, suffix)(x)), NOTE_REAL(JOIN(roundeven, suffix)(x)); \
        NOTE_REAL(whole = JOIN(remquo, suffix)(x, y, &power)), NOTE(isnan(whole) ? 0 : power % 8); \
        if (x > -0x1p62f && x < 0x1p62f) \
            NOTE(JOIN(llround, suffix)(x)), NOTE(JOIN(llrint, suffix)(x)); \
        if (x < y || x > y) \
            NOTE_REAL(JOIN(fmax, suffix)(x, y)), NOTE_REAL(JOIN(fmin, suffix)(x, y)); \
        end_trial(); \
    } \
    end_group(#type)

#define NOTE_ERROR(call) \
    (errno = 0, (void)(volatile double){call}, NOTE((char)(errno == EDOM ? 1 : errno == ERANGE ? 2 : 0)))

static void errors(void)
{
    double (*const functions[])(double) = {
        acos, asin, acosh, atanh, cos, sin, tan, cosh, sinh, exp, exp2, log, log2, log10, log1p, sqrt, tgamma, lgamma,
    };
    static const double values[] = {0, -1, 0.5, 1, 2, -2, 2000.5, -2000.5, INFINITY, -INFINITY, NAN};
    for (size_t first = 0; first < COUNT(values); first++) {
        for (size_t index = 0; index < COUNT(functions); index++)
            NOTE_ERROR(functions[index](values[first]));
        for (size_t second = 0; second < COUNT(values); second++)
            NOTE_ERROR(pow(values[first], values[second])), NOTE_ERROR(fmod(values[first], values[second]));
        end_trial();
    }
    end_group("errno");
}

/* To the precision of a float, which hides the differences between libraries. */
static void note_complex(double complex z) { NOTE_REAL((float)creal(z)), NOTE_REAL((float)cimag(z)); }

/* In each quadrant, and on both sides of each branch cut. */
static void complex_numbers(void)
{
    double complex (*const functions[])(double complex) = {
        cexp, clog, csqrt, csin, ccos, ctan, csinh, ccosh, ctanh, casin, cacos, catan, casinh, cacosh, catanh,
    };
    static const double parts[] = {0, -0.0, 0.375, -0.625, 2.5, -7};
    for (size_t first = 0; first < COUNT(parts); first++)
        for (size_t second = 0; second < COUNT(parts); second++) {
            volatile double complex z = CMPLX(parts[first], parts[second]), huge = CMPLX(INFINITY, NAN);
            for (size_t index = 0; index < COUNT(functions); index++)
                note_complex(functions[index](z));
            NOTE((char)!!isinf(cabs(z * huge))), NOTE((char)(z / huge == 0)), NOTE((char)!!isinf(cabs(1 / z)));
            note_complex(z * 1e307 / (CMPLX(3e307, 9e307) + z));
            end_trial();
        }
    end_group("complex");
}

int main(void)
{
    EXACT(float, f, 128);
    EXACT(double, , 1024);
    EXACT(quad, QUAD_SUFFIX, 16384);
    errors();
    complex_numbers();
    return 0;
}
