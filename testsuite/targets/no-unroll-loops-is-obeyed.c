/* The option stops the unrolling that adds code, and a pragma overrules it. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O3 -fno-unroll-loops" } */

void fill(volatile int *p) { for (int i = 0; i < 8; i++) *p = i; }

void asked(volatile short *p)
{
#pragma GCC unroll 8
  for (int i = 0; i < 8; i++) *p = i;
}

/* { dg-final { scan-assembler-times "\\ssw\\s" 1 } } */
/* { dg-final { scan-assembler-times "\\ssh\\s" 8 } } */
