/* { dg-options "-march=rv32imac -mabi=ilp32 -O2" } */

typedef unsigned long long wide;

wide seconds(wide ticks, unsigned *rest) { *rest = ticks % 1000; return ticks / 1000; }
int both(int x, int y, int *rest) { *rest = x % y; return x / y; }
/* The division is on another path.  */
unsigned either(unsigned x, unsigned y, int which) { return which ? x / y : x % y; }

/* { dg-final { scan-assembler-not {__u(div|mod)di3} } } */
/* { dg-final { scan-assembler-not {\srem\s} } } */
/* { dg-final { scan-assembler-times {\sdiv\s} 1 } } */
/* { dg-final { scan-assembler-times {\sremu\s} 1 } } */
