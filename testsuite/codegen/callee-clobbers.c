/* A caller keeps values in the temporaries that a known callee leaves alone. */
/* { dg-options "-O2" } */
static __attribute__((noinline)) long next(volatile long *p) { return *p + 1; }

long sum(volatile long *p, long a, long b, long c) { return next(p) * a + next(p + 1) * b + c; }
/* { dg-final { scan-assembler-not {\ms[0-9]+\M} } } */
