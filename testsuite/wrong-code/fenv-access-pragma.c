/* With the pragma, a sum of constants is rounded in the mode of the moment. */
/* { dg-do run } */
/* { dg-options "-march=rv64gc -mabi=lp64d -O2" } */
#include <fenv.h>
#pragma STDC FENV_ACCESS ON

int main(void)
{
    double one = 1, tiny = 0x1p-80;
    fesetround(FE_UPWARD);
    double up = one + tiny;
    fesetround(FE_DOWNWARD);
    double down = one + tiny;
    return !(up > 1 && down == 1);
}
