/* { dg-do run } */
/* { dg-options "-O2 -fmd=xrewrite.md" } */

#define KEPT __attribute__((noipa))

KEPT void both(int *p, int x, int y) { p[0] = x, p[1] = y; }
KEPT void both_volatile(volatile int *p, int x, int y) { p[0] = x, p[1] = y; }
KEPT void apart(int *p, int *q, int x, int y) { p[0] = x, q[1] = y; }
KEPT unsigned gray(unsigned x) { return x ^ x >> 9; }

int main(void)
{
  int first[2], second[2], third[2] = {0, 0};
  both(first, 1, 2);
  both_volatile(second, 3, 4);
  apart(first, third, 5, 6);
  return first[0] != 5 || first[1] != 2 || second[1] != 4 || third[1] != 6 || gray(0x80000200) != 0x80400201;
}

/* { dg-final { scan-assembler-times {x\.swp} 1 } } */
/* { dg-final { scan-assembler {srliw?\s+\w+,\w+,8\M} } } */
