/* A value stays in a register that the callee is seen to leave alone, unless the callee may be replaced. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

static __attribute__((noinline)) int known(int x) { return x + 1; }
__attribute__((weak)) int unknown(int x) { return x + 2; }
int first(int x, int y) { return known(x) + y; }
int second(int x, int y) { return unknown(x) + y; }

/* { dg-final { scan-assembler-times {sw\s+(s0|a1),} 1 } } */
