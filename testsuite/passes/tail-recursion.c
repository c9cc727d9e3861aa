/* A call of itself that comes last becomes a loop, unless it can see the caller's frame. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
int chained(int *outer, int n) { int own = *outer + 1; return n ? chained(&own, n - 1) : own; }

/* { dg-final { scan-assembler-not {(call|tail)\s+factorial} } } */
/* { dg-final { scan-assembler-times {call\s+chained} 1 } } */
