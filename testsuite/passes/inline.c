/* A small function is inlined, but not one that the linker may replace. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

int small(int x) { return x + 1; }
__attribute__((weak)) int replaceable(int x) { return x + 2; }
int caller(int x) { return small(x) * replaceable(x); }

/* { dg-final { scan-assembler-not {call\s+small} } } */
/* { dg-final { scan-assembler-times {call\s+replaceable} 1 } } */
