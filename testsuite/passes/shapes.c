/* { dg-options "-O2 -march=rv64gc -mabi=lp64d" } */

/* { dg-final { scan-assembler-not {\m(div|rem)u?w?\M} } } */
int quotients(int x, unsigned u, long wide) { return x / 7 + u % 10 + wide / 1000; }

/* { dg-final { scan-assembler {\mlw\s+a\d,\s*12\(} } } */
int neighbour(int *array, int i) { return array[i + 3]; }

/* { dg-final { scan-assembler-times {\mfmadd\.d\M} 1 } } */
double fused(double a, double b, double c) { return a * b + c; }

/* { dg-final { scan-assembler {\mtail\s+elsewhere} } } */
int elsewhere(int);
int last_call(int x) { return elsewhere(x + 1); }

/* { dg-final { scan-assembler-not {\m(call|tail)\s+sum} } } */
int sum(int *array, int count) { return count ? *array + sum(array + 1, count - 1) : 0; }

/* { dg-final { scan-assembler-not {\msb\M} } } */
struct flags { int word; char a, b, c, d; } flags;
void clear(void) { flags.a = flags.b = flags.c = flags.d = 0; }

/* { dg-final { scan-assembler-not {1234} } } */
void overwritten(int *pointer, int x) { *pointer = 1234; pointer[1] = x; *pointer = x; }
