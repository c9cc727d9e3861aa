/* { dg-options "-O0 -std=c89 -pedantic -Wextra -Wmissing-prototypes" } */
#define MANY(...) 0 /* { dg-warning "Wvariadic-macros" } */
#define TEN "0123456789"
#define HUNDRED TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN
int typed(int), untyped(int);
int typed(a) int a; { return a; }
int untyped(a) { return a; } /* { dg-warning "Wmissing-parameter-type" } */
int names(a); /* { dg-warning {parameter names} } */
long long wide; /* { dg-warning "Wlong-long" } */
__extension__ long long allowed;
char *longest = "" HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED TEN; /* { dg-warning "Woverlength-strings" } */
char *lengthy = HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED;
void *step(void *p) { return p + 1; } /* { dg-warning "Wpointer-arith" } */ /* { dg-warning "Wmissing-prototypes" } */
