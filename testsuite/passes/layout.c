/* An unlikely path goes after the return. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

void complain(void);
int checked(int *p, int x) { if (__builtin_expect(x < 0, 0)) *p = 99; return x + 1; }

/* { dg-final { scan-assembler-times {\sret\s.*li\s+\w+,99} 1 } } */
