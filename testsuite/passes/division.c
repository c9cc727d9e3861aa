/* A constant divisor becomes a multiplication, and a variable one stays. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

unsigned tenth(unsigned x) { return x / 10; }
int ratio(int x, int y) { return x / y; }

/* { dg-final { scan-assembler-times {\smulhu\s} 1 } } */
/* { dg-final { scan-assembler-not {\sdivu\s} } } */
/* { dg-final { scan-assembler-times {\sdiv\s} 1 } } */
