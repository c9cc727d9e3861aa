/* What is compiled for more extensions stays out of a caller that lacks them, and the reverse is inlined. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imc -mabi=ilp32 -O2" } */

__attribute__((target("arch=+zbb"))) static int ones(unsigned x) { return __builtin_popcount(x); }
int plain(unsigned x) { return ones(x) + 1; }
__attribute__((target("arch=+zbb,+xtheadba"))) int richer(unsigned x, int *p) { return p[ones(x)]; }

/* { dg-final { scan-assembler-times "call\\s+ones" 1 } } */
/* { dg-final { scan-assembler "th\\.addsl" } } */
