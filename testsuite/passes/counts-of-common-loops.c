/* Each of these loops is seen to be counted, and so ends by comparing its pointer. */
/* { dg-options "-O2 -fno-unroll-loops" } */
typedef __SIZE_TYPE__ size_t;
struct list { int *items; size_t length; };

int bound_in_memory(struct list *l) { int s = 0; for (size_t i = 0; i < l->length; i++) s = 3 * s + l->items[i]; return s; }
int down_before(int *a, int n) { int s = 0; while (--n >= 0) s = 3 * s + a[n]; return s; }
int down_after(int *a, size_t n) { int s = 0; while (n-- > 0) s = 3 * s + a[n]; return s; }
int short_count(int *a, unsigned short n) { int s = 0; while (n--) s = 3 * s + *a++; return s; }
int narrow_counter(int *a, size_t n) { int s = 0; for (int i = 0; i < n; i++) s = 3 * s + a[i]; return s; }
int narrow_bound(int *a, int n) { int s = 0; for (size_t i = 0; i < n; i++) s = 3 * s + a[i]; return s; }

/* { dg-final { scan-assembler-times {\sbne\s} 6 } } */
/* { dg-final { scan-assembler-not {\s(blt|bltu|bge|bgeu|bgez|bnez)\s} } } */
