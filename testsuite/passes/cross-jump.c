/* Equal endings are shared when size comes first, and different ones are not. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -Os -fno-pie" } */

void finish(int, int), first(void), second(void), other(int, int);
int same(int x) { if (x) { first(); finish(11, 12); } else { second(); finish(11, 12); } return 1; }
int different(int x) { if (x) { first(); other(1, 2); } else { second(); finish(1, 2); } return 1; }

/* { dg-final { scan-assembler-times {li\s+a0,11} 1 } } */
/* { dg-final { scan-assembler-times {call\s+other} 1 } } */
/* { dg-final { scan-assembler-times {call\s+finish} 2 } } */
