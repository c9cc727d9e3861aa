/* A value is computed once, and memory is read again only after a store that may reach it. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

int once(int a, int b) { return (a ^ b) * (b ^ a); }
int reread(short *p, short *q) { int first = *p; *q = 1; return first + *p; }
int remembered(signed char *p) { return *p * *p; }

/* { dg-final { scan-assembler-times {\sxor\s} 1 } } */
/* { dg-final { scan-assembler-times {\slh\s} 2 } } */
/* { dg-final { scan-assembler-times {\slb\s} 1 } } */
