/* An operation is neither moved past the test of its flag, nor out of its guard. */
/* { dg-do run } */
/* { dg-options "-march=rv64gc -mabi=lp64d -O2" } */
#include <fenv.h>

__attribute__((noipa)) double quotient(double a, double b, int *raised, int is_wanted)
{
    double result = a / b;
    *raised = fetestexcept(FE_DIVBYZERO);
    return is_wanted ? result : 0;
}

__attribute__((noipa)) int count_less(const int *wanted, int n, double a, double b)
{
    int count = 0;
    for (int i = 0; i < n; i++)
        if (wanted[i] && a < b)
            count += i;
    return count;
}

int main(void)
{
    int raised, none[8] = {0};
    feclearexcept(FE_ALL_EXCEPT);
    count_less(none, 8, __builtin_nan(""), 1);
    if (fetestexcept(FE_INVALID))
        return 1;
    quotient(1, 0, &raised, 1);
    return !raised;
}
