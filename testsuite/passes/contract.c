/* A product is fused into its sum, unless it is needed by itself too. */
/* { dg-do compile } */
/* { dg-options "-march=rv64gc -mabi=lp64d -O2 -fno-pie" } */

double fused(double a, double b, double c) { return a * b + c; }
float kept(float a, float b, float c, float *out) { return (*out = a * b) + c; }

/* { dg-final { scan-assembler-times {fmadd\.d} 1 } } */
/* { dg-final { scan-assembler-not {fmadd\.s} } } */
