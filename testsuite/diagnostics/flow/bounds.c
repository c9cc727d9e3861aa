/* { dg-options "-Wall -Wno-unused-function" } */
#include <stddef.h>
struct record { int items[4]; int none[0]; int after; int tail[1]; };
int table[4], grid[2][3], ask(void);
void *malloc(size_t);
void four(int[4]), some(int *, int) __attribute__((access(write_only, 1, 2)));
extern char _linker_symbol, unknown_length[];
static int is_large(void) { return 0; }

int above(void) { return table[4]; } /* { dg-warning "Warray-bounds" } */
int below(void) { return table[-1]; } /* { dg-warning "Warray-bounds" } */
int row(void) { return grid[0][3]; } /* { dg-warning "Warray-bounds" } */
int through_variable(void) { int i = 3; return table[i + 1]; } /* { dg-warning "Warray-bounds" } */
int wrong_guard(int i) { return i >= 4 ? table[i] : 0; } /* { dg-warning "Warray-bounds" } */
int through_pointer(void) { int *p = table + 2; return p[2]; } /* { dg-warning "Warray-bounds" } */
int member(struct record *r) { return r->items[4]; } /* { dg-warning "Warray-bounds" } */
int empty(struct record *r) { return r->none[0]; } /* { dg-warning "Wzero-length-bounds" } */
int *allocated(void) { int *p = malloc(8); p[2] = 0; return p; } /* { dg-warning "Warray-bounds" } */
void one_more(void) { for (int i = 0; i <= 4; i++) table[i] = ask(); } /* { dg-warning "Waggressive-loop-optimizations" } */
void too_few(void) { four(table + 1); } /* { dg-warning "Wstringop-overflow" } */
void too_many(void) { some(table, 5); } /* { dg-warning "Wstringop-overflow" } */

int *end(void) { return &table[4]; }
int back(void) { return (table + 4)[-1] + (table - 1)[1]; }
int any(int i) { return table[i]; }
int guarded(void) { int i = 4; return i < 4 ? table[i] : 0; }
int inlined_guard(void) { return is_large() ? table[9] : 0; }
int trailing(struct record *r) { return r->tail[5]; }
int outside(void) { return (&_linker_symbol)[3] + unknown_length[9]; }
void exact(void) { for (int i = 0; i < 4; i++) table[i] = ask(); }
void leaves(void) { for (int i = 0; i < 9; i++) { table[i] = 0; if (ask()) break; } }
void enough(void) { four(table); some(table, 4); }
