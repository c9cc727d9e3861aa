/* A global that a loop updates is loaded before it and stored after it.  */
/* { dg-options "-O2 -fdisable-rtl-unroll" } */

int total;

void add_all(const short *values, int count)
{
    for (int i = 0; i < count; i++)
        total += values[i];
}

/* { dg-final { scan-assembler {\mlw\M.*\mlh\M.*\mbne\M.*\msw\M} } } */
