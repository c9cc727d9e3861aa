/* The sums have one shape, and only the count of the shift tells which of them a pattern can swallow. */
/* { dg-options "-O2 -march=rv64gc_zba -mabi=lp64d" } */
long far(long base, long index) { return base + (index << 5); }
long near(long base, long index) { return base + (index << 2); }
long nearer(long base, long index) { return base + (index << 1); }
long far_again(long base, long index) { return base + (index << 6); }
/* { dg-final { scan-assembler-times {\msh2add\M} 1 } } */
/* { dg-final { scan-assembler-times {\msh1add\M} 1 } } */
/* { dg-final { scan-assembler-times {\mslli\M} 2 } } */
