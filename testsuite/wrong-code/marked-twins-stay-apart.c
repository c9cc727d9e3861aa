/* { dg-options "-march=rv32imac -mabi=ilp32 -Os" } */
static __attribute__((noinline, no_icf)) int first(int x) { return x * 77; }
static __attribute__((noinline, no_icf)) int second(int x) { return x * 77; }
int f(int x) { return first(x) - second(x + 1); }
/* { dg-final { scan-assembler-times {,77} 2 } } */
