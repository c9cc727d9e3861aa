/* A pair of ints is not put together into a word only to be taken apart again. */
/* { dg-options "-O2 -march=rv64gc -mabi=lp64d" } */
struct point { int x, y; };
void swap(struct point *a, struct point *b) { struct point kept = *a; *a = *b; *b = kept; }

/* { dg-final { scan-assembler-not {\ss[lr]li\s} } } */
