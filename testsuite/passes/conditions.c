/* Two tests of one value against a range become one, and tests of different values stay. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

void digit(void), both(void);
void range(int c) { if (c >= 48 && c <= 57) digit(); }
void apart(int a, volatile int *b) { if (a >= 100 && *b <= 157) both(); }

/* { dg-final { scan-assembler-times {addi\s+\w+,\w+,-48} 1 } } */
/* { dg-final { scan-assembler-times {\slw\s} 1 } } */
