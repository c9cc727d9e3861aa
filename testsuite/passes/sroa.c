/* A local structure lives in registers, unless its address escapes. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

struct pair { short low, high; };
struct word { char tag; };
void use(struct word *);
int work(int);
int split(int a, int b) { struct pair p = {a, b}, q; if (work(0)) p.low = work(p.high); q = p; return q.low + q.high; }
void escapes(int a) { struct word w = {a}; use(&w); }

/* { dg-final { scan-assembler-not {\ssh\s} } } */
/* { dg-final { scan-assembler-times {\ssb\s} 1 } } */
