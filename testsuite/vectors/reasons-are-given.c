/* { dg-options "-march=rv64gcv -mabi=lp64d -O2 -fopenmp-simd -fopt-info-vec-all" } */

float sqrtf(float);

void overlaps(int *a, const int *b, int n)
{
    for (int i = 0; i < n; i++) /* { dg-note "'restrict' would rule that out" } */
        a[i] = b[i] + 1;
#pragma GCC ivdep
    for (int i = 0; i < n; i++) /* { dg-note "loop vectorized" } */
        a[i] = b[i] + 2;
}

float product(const float *a, int n)
{
    float all = 1;
    for (int i = 0; i < n; i++) /* { dg-note "'-ffast-math'" } */
        all *= a[i];
#pragma omp simd reduction(*: all)
    for (int i = 0; i < n; i++) /* { dg-note "loop vectorized" } */
        all *= a[i];
    return all;
}

void roots(float *a, int n)
{
    for (int i = 0; i < n; i++)
        a[i] = sqrtf(a[i]); /* { dg-note "'-fno-math-errno'" } */
}
