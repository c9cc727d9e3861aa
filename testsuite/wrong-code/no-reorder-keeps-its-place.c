/* { dg-options "-march=rv32imac -mabi=ilp32 -O2" } */
__attribute__((no_reorder)) int before = 1;
__asm__("between:");
__attribute__((no_reorder)) int after = 2;
/* { dg-final { scan-assembler {before:.*between:.*after:} } } */
