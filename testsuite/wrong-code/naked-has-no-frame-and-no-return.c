/* { dg-options "-march=rv32imac -mabi=ilp32 -O0" } */
__attribute__((naked)) void start(void) { int turns = 3; __asm__ volatile("mv a0, %0" : : "r"(turns)); }
/* { dg-final { scan-assembler-not {\m(sp|s0|ret)\M} } } */
