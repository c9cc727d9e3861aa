/* Code that keeps tables away, because it runs while flash is off, counts trailing zeros without one. */
/* { dg-options "-O2 -fno-jump-tables" } */
int trailing(unsigned x) { return __builtin_ctz(x); }

/* { dg-final { scan-assembler-not {\m(lbu|call|tail)\M} } } */
