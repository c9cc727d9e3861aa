/* { dg-options "-Os" }
   { dg-final { scan-assembler-times {\mmulw?\M} 2 } }
   { dg-final { scan-assembler "second:" } } */

int first(int *p, int n) { return (p[0] * n ^ p[1]) + p[2]; }
int second(int *q, int m) { return (q[0] * m ^ q[1]) + q[2]; }
int different(int *p, int n) { return (p[0] * n ^ p[1]) + p[3]; }
