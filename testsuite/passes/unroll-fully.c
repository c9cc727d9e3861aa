/* Once its loops are unrolled, a local array needs no memory.  */
/* { dg-options "-O2" } */

int weigh(const int *values)
{
    static const int weights[4] = { 1, 2, 4, 8 };
    int weighted[4], sum = 0;
    for (int i = 0; i < 4; i++)
        weighted[i] = values[i] * weights[i];
    for (int i = 0; i < 4; i++)
        sum += weighted[3 - i] >> i;
    return sum;
}

/* { dg-final { scan-assembler-not {\m(sp|bne|mulw?)\M} } } */
