/* With Zicond, no select needs a branch. */
/* { dg-do compile } */
/* { dg-options "-march=rv64gc_zicond -mabi=lp64d -O2" } */

long or_zero(int condition, long x) { return condition ? x : 0; }
int either(long condition, int x, int y) { return condition ? x : y; }
long if_equal(long a, long b, long x, long y) { return a == b ? x : y; }
long if_above(unsigned a, unsigned b, long x, long y) { return a > b ? x : y; }
int greatest(int x, int y) { return x > y ? x : y; }

/* { dg-final { scan-assembler-times {czero} 9 } } */
/* { dg-final { scan-assembler-not {\sb[a-z]+\s} } } */
