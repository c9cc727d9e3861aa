/* A small loop is unrolled four times, with one more copy for the remainder.  */
/* { dg-options "-O2 -fdisable-rtl-layout" } */

int sum(const short *values, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

/* { dg-final { scan-assembler-times {\mlh\M} 5 } } */
