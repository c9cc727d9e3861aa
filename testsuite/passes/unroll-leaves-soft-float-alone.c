/* A turn that calls the library gains nothing by being repeated. */
/* { dg-options "-O2 -march=rv32imac -mabi=ilp32" } */
void scale(float *x, float by, int n) { for (int i = 0; i < n; i++) x[i] *= by; }

/* { dg-final { scan-assembler-times {call\s+__mulsf3} 1 } } */
