/* A mask goes if no use reads the bits that it clears, and stays if one does. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-unroll-loops" } */

void summed(int n, int step, unsigned char *out)
{
    unsigned char sum = 1;
    while (n--) {
        sum = sum * step + n;
        *out++ = sum;
    }
}

int compared(unsigned x, unsigned limit) { return (x * x & 0x7f) < limit; }

/* { dg-final { scan-assembler-not {,255} } } */
/* { dg-final { scan-assembler-times {,127} 1 } } */
