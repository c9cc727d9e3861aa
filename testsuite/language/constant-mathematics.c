/* Functions of constants may initialize statics, and are correctly rounded. The expected values are GCC's.  */
/* { dg-do run } */
double sqrt(double), atan(double), sin(double), pow(double, double), log2(double), exp(double), cbrt(double);
double atan2(double, double), hypot(double, double), floor(double), ceil(double), round(double), log(double);
double fmod(double, double), ldexp(double, int);
float sinf(float);
long lround(double);

static const double pairs[][2] = {
    { sqrt(2.0), 0x1.6a09e667f3bcdp+0 },
    { 4 * atan(1.0), 0x1.921fb54442d18p+1 },
    { sin(1e15), 0x1.b76f88136cebap-1 },
    { pow(3.0, 34.0), 0x1.d9fe779881944p+53 },
    { pow(-2.0, 3.0), -0x1p+3 },
    { log2(8.0), 0x1.8p+1 },
    { exp(-0.5), 0x1.368b2fc6f960ap-1 },
    { cbrt(-27.0), -0x1.8p+1 },
    { atan2(-1.0, -1.0), -0x1.2d97c7f3321d2p+1 },
    { hypot(3.0, 4.0), 0x1.4p+2 },
    { sinf(0.5f), 0x1.eaee88p-2 },
    { floor(-0.5), -0x1p+0 },
    { ceil(-0.5), -0x0p+0 },
    { round(2.5), 0x1.8p+1 },
    { fmod(7.5, -2.0), 0x1.8p+0 },
    { ldexp(3.0, -4), 0x1.8p-3 },
    { lround(-2.5), -0x1.8p+1 },
};

/* What may set errno is left to the library.  */
_Static_assert(!__builtin_constant_p(__builtin_sqrt(-1.0)) && !__builtin_constant_p(__builtin_log(0.0)), "");
_Static_assert(!__builtin_constant_p(__builtin_expf(100.0f)) && !__builtin_constant_p(__builtin_fmod(1.0, 0.0)), "");

int main(void)
{
    for (unsigned i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (__builtin_memcmp(&pairs[i][0], &pairs[i][1], sizeof(double)))
            return 1 + i;
    return 0;
}
