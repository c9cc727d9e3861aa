/* Each option changes its own function, and leaves the plain twin that follows alone. */
/* { dg-do compile } */
/* { dg-options "-march=rv64gc -mabi=lp64d -O2 -fno-pie" } */

int work(int);

__attribute__((optimize("fp-contract=off"))) static double exact(double a, double b, double c) { return a * b + c; }
double calls_exact(double a, double b, double c) { return exact(a, b, c); }
float fused(float a, float b, float c) { return a * b + c; }
/* { dg-final { scan-assembler-not "fmadd\\.d" } } */
/* { dg-final { scan-assembler "fmadd\\.s" } } */

__attribute__((optimize("no-optimize-sibling-calls"))) int calling(int x) { return work(x); }
int jumping(int x) { return work(x); }
/* { dg-final { scan-assembler-times "call\\s+work" 1 } } */
/* { dg-final { scan-assembler-times "tail\\s+work" 1 } } */

#pragma GCC push_options
#pragma GCC optimize("trapv")
#pragma GCC target("arch=+zbb")
int checked(int a, int b) { return a + b; }
int counted(unsigned long x) { return __builtin_popcountl(x); }
#pragma GCC pop_options
int unchecked(int a, int b) { return a + b; }
int counted_slowly(unsigned long x) { return __builtin_popcountl(x); }
/* { dg-final { scan-assembler-times "__addvsi3" 1 } } */
/* { dg-final { scan-assembler-times "cpop" 1 } } */
