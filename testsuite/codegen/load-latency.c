/* Both loads are issued before either result is used. */
/* { dg-options "-O2" } */
long combine(long *p) { return (p[0] + 1) ^ (p[1] + 2); }
/* { dg-final { scan-assembler {(?n)\ml[wd]\M.*\n\s*l[wd]\M} } } */
