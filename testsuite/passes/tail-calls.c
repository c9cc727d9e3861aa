/* A last call becomes a jump, unless it is given the address of a local. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

int plain(int), pointed(int *);
int jumps(int x) { return plain(x + 1); }
int calls(int x) { return pointed(&x); }

/* { dg-final { scan-assembler-times {tail\s+plain} 1 } } */
/* { dg-final { scan-assembler-times {call\s+pointed} 1 } } */
