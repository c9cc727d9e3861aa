/* A function that only spins has no effect but that it does not return. */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2" } */
static __attribute__((noinline)) void wait_if(int flag) { if (flag) for (;;); }
void f(int flag) { wait_if(flag); }
/* { dg-final { scan-assembler {(call|tail|j)\twait_if} } } */
