/* { dg-options "-O0" }
   { dg-final { scan-assembler-not "inner" } }
   { dg-final { scan-assembler "kept:" } } */

static inline __attribute__((always_inline)) int inner(int x) { return x + 1; }
static inline __attribute__((always_inline)) int outer(int x) { return inner(inner(x)); }
static int kept(void) { return 0; }

int caller(int x) { return outer(x); }
