/* An invariant load, a product and a wide constant all leave the loop.  */
/* { dg-options "-O2 -fdisable-rtl-unroll" } */

struct scale { int factor, shift; };

void apply(short *values, int count, const struct scale *scale)
{
    for (int i = 0; i < count; i++)
        values[i] = (values[i] + scale->factor * scale->shift) % 7 ^ 0x1234;
}

/* { dg-final { scan-assembler-not {\mlh\M.*\m(lw|lui)\M} } } */
