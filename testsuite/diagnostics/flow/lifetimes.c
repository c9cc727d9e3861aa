/* { dg-options "-Wall -Wnull-dereference -Walloc-zero -Walloca-larger-than=100 -Wvla-larger-than=100" } */
#include <stddef.h>
void *malloc(size_t), *realloc(void *, size_t), free(void *), use(void *), need(void *) __attribute__((nonnull));
void close_it(int *), *kept;
int *open_it(void) __attribute__((malloc(close_it)));
struct node { struct node *next; };

int after(int *p) { free(p); return *p; } /* { dg-warning "Wuse-after-free" } */
void twice(int *p) { free(p); free(p); } /* { dg-warning "Wuse-after-free" } */
void perhaps(int *p, int c) { if (c) free(p); use(p); } /* { dg-warning "Wuse-after-free" } */
void moved(int *p) { if (realloc(p, 9)) use(p); } /* { dg-warning "Wuse-after-free" } */
void list(struct node *n) { for (; n; n = n->next) free(n); } /* { dg-warning "Wuse-after-free" } */
void on_stack(void) { int x, *p = &x; free(p); } /* { dg-warning "Wfree-nonheap-object" } */
void inside(void) { char *p = malloc(4); free(p + 1); } /* { dg-warning "Wfree-nonheap-object" } */
void mismatched(void) { free(open_it()); } /* { dg-warning "Wmismatched-dealloc" } */
void dangling(void) { int *p; { int x = 0; p = &x; } use(p); } /* { dg-warning "Wdangling-pointer" } */
void escaping(void) { int x; kept = &x; } /* { dg-warning "Wdangling-pointer" } */
int *returned(void) { int x = 0, *p = &x; return p; } /* { dg-warning "Wreturn-local-addr" } */
int *may_return(int *p, int c) { int x = 0; if (c) p = &x; return p; } /* { dg-warning "Wreturn-local-addr" } */
void null(void) { void *p = 0; need(p); } /* { dg-warning "Wnonnull" } */
__attribute__((nonnull)) int tested(int *p) { return p == 0; } /* { dg-warning "Wnonnull-compare" } */
int inverted(int *p) { return p ? 0 : *p; } /* { dg-warning "Wnull-dereference" } */
void *vast(int n) { return n < 0 ? malloc(n) : 0; } /* { dg-warning "Walloc-size-larger-than" } */
void *nothing(void) { return malloc(0); } /* { dg-warning "Walloc-zero" } */
void unbounded(size_t n) { use(__builtin_alloca(n)); } /* { dg-warning "Walloca-larger-than" } */
void long_array(unsigned n) { if (n < 200) { char a[n]; use(a); } } /* { dg-warning "Wvla-larger-than" } */
int forever(int n) { return forever(n - 1) + 1; } /* { dg-warning "Winfinite-recursion" } */

void either(int *p, int c) { if (c) free(p); if (!c) use(p); }
void failed(int *p) { int *q = realloc(p, 9); if (!q) free(p); else use(q); }
void replaced(int *p) { free(p); p = malloc(4); use(p); }
void list_well(struct node *n) { while (n) { struct node *next = n->next; free(n); n = next; } }
void matched(void) { close_it(open_it()); }
void small_or_large(int n) { char b[8], *p = n > 8 ? malloc(n) : b; use(p); if (p != b) free(p); }
void withdrawn(void) { int x; kept = &x; use(0); kept = 0; }
void bounded(unsigned n) { if (n < 100) { char a[n]; use(a); use(__builtin_alloca(n)); } }
int ends(int n) { return n ? ends(n - 1) + 1 : 0; }
