/* A load moves ahead of work that does not need it, but never past a store that it may read. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-schedule-insns -fno-pie" } */

int hidden(int *p, int a, int b) { a ^= b; a <<= 3; return a + *p; }
int ordered(short *p, short *q, int a) { *q = a; return *p + 1; }

/* { dg-final { scan-assembler-times {\slw\s[^:]*\sslli\s} 1 } } */
/* { dg-final { scan-assembler-times {\ssh\s[^:]*\slh\s} 1 } } */
