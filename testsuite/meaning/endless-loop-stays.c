/* Where it ends, the loop counts the bits. But it never ends for a negative number, so it may not be replaced.  */
/* { dg-options "-O2 -fno-finite-loops -fmd=dsp.md" } */

int count(int x)
{
    int n = 0;
    for (; x; x >>= 1)
        n += x & 1;
    return n;
}

/* { dg-final { scan-assembler-not "d.count" } } */
