/* Asm may still divide. */
/* { dg-do compile } */
/* { dg-options "-march=rv32im -mabi=ilp32 -O2 -mno-div" } */

#ifdef __riscv_div
#error
#endif
int ratio(int a, int b) { return a * a / b; }
unsigned tenth(unsigned a) { return a / 10; }

/* { dg-final { scan-assembler "__divsi3" } } */
/* { dg-final { scan-assembler "mulhu" } } */
/* { dg-final { scan-assembler-not "\\sdivu?\\s" } } */
