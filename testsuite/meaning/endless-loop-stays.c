/* Where it ends, the loop counts the bits. But it never ends for a negative number, so it may not be replaced.  */
/* { dg-options "-O2 -fno-finite-loops -fmd=dsp.md" } */

int count(int x)
{
    int n = 0;
    for (; x; x >>= 1)
        n += x & 1;
    return n;
}

/* This one never ends for one number, though what follows would give the count for that too.  */
int masked(unsigned x)
{
    int n = 0, mask = -(x == 0x12345);
    for (unsigned rest = x; rest; rest = (rest & (rest - 1)) | (x == 0x12345))
        n++;
    return (n & ~mask) | (7 & mask);
}

/* { dg-final { scan-assembler-not "d.count" } } */
