/* The load and the store are in different blocks, and still use one base.  */
/* { dg-options "-Os" } */
struct state { char pad[5000]; int count; };
void bump(struct state *s) { if (s->count < 2) s->count++; }
/* { dg-final { scan-assembler-times {\mlui\M} 1 } } */
