/* An argument that is always the same moves into a static function, unless its address is taken. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

static __attribute__((noinline)) int private(int x, int mask) { return x ^ mask; }
static __attribute__((noinline)) int shared(int x, int mask) { return x | mask; }
int (*pointer)(int, int) = shared;
int caller(int x) { return private(x, 85) + shared(x, 51); }

/* { dg-final { scan-assembler-times {xori\s+\w+,\w+,85} 1 } } */
/* { dg-final { scan-assembler-not {\sori\s} } } */
