/* { dg-options "-march=rv64gc -mabi=lp64d -O2" } */
#pragma STDC FP_CONTRACT OFF
double f(double a, double b, double c) { return a * b + c; }
/* { dg-final { scan-assembler-not "fmadd" } } */
