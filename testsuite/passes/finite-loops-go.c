/* { dg-options "-O2 -ffinite-loops" } */
struct link { struct link *next; };

void walk(struct link *link) { while (link) link = link->next; }
void halve(unsigned x) { while (x & 1) x = x * 3 >> 1; }

/* These are watched, give a value, or have no way out. */
void wait(volatile int *flag) { while (*flag); }
void wait_atomically(int *flag) { while (__atomic_load_n(flag, __ATOMIC_RELAXED)); }
struct link *last(struct link *link) { while (link->next) link = link->next; return link; }
void halt(void) { for (;;); }

/* { dg-final { scan-assembler {walk:\s+ret} } } */
/* { dg-final { scan-assembler {halve:\s+ret} } } */
/* { dg-final { scan-assembler-times {\mlw\s+\w+,0\(a0\)\s+bnez} 2 { target rv64 } } } */
/* { dg-final { scan-assembler-not {(last|halt):\s+ret} } } */
