/* A loop is tested at its bottom, but one with a long test is not copied. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-reorder-blocks -fno-pie" } */

void poll(volatile int *ready, volatile int *out) { while (*ready) *out = 1; }
void long_test(volatile short *in, volatile int *out)
{
    while (in[0] + in[1] + in[2] + in[3] + in[4] + in[5] + in[6] + in[7]) *out = 1;
}

/* { dg-final { scan-assembler-times {\slh\s} 8 } } */
/* { dg-final { scan-assembler-times {\slw\s} 2 } } */
