/* { dg-options "-O0 -Wall -Wextra -Wfloat-equal -Wlogical-op" } */
enum fruit { APPLE, PEAR };
enum tool { SAW, AXE };
int first[2], second[2];
#define SAME(a, b) ((a) == (b))
#define CHECK(x) (x)

int limit(unsigned char c) { return c == 256; } /* { dg-warning "Wtype-limits" } */
int within(unsigned char c) { return c == 255; }
int natural(unsigned n) { return n >= 0; } /* { dg-warning "Wtype-limits" } */
int positive(unsigned n) { return n > 0; }
int listed(enum fruit f) { return f >= 0; }
int truth(int a, int b) { return (a < b) == 2; } /* { dg-warning "Wbool-compare" } */
int true_one(int a, int b) { return (a < b) == 1; }
int self(int a) { return a != a; } /* { dg-warning "Wtautological-compare" } */
int self_in_macro(int a) { return SAME(a, a) + CHECK(a == a); }
int self_volatile(volatile int *p) { return *p == *p; }
int masked(int a) { return (a & 6) == 1; } /* { dg-warning "Wtautological-compare" } */
int masked_well(int a) { return (a & 6) == 2; }
int kinds(enum fruit f) { return f == AXE; } /* { dg-warning "Wenum-compare" } */
int kind(enum fruit f) { return f == PEAR || (int)f == SAW; }
int negated(int a, int b) { return !a == b; } /* { dg-warning "Wlogical-not-parentheses" } */
int negated_well(int a, int b) { return ((!a) == b) + (!a == !b) + (!!a == b); }
int arrays(void) { return first == second; } /* { dg-warning "Warray-compare" } */
int elements(void) { return &first[0] == &second[0]; }
int character(char *p) { return p == '\0'; } /* { dg-warning "Wpointer-compare" } */
int null(char *p) { return p == 0; }
int ordered(char *p) { return p > 0; } /* { dg-warning "Wextra" } */
int real(double a, double b) { return a == b; } /* { dg-warning "Wfloat-equal" } */
int real_order(double a, double b) { return a < b; }
int signs(int a, unsigned b) { return a < b; } /* { dg-warning "Wsign-compare" } */
unsigned arms(int c, int a, unsigned b) { return c ? a : b; } /* { dg-warning "Wsign-compare" } */
unsigned arms_well(int c, unsigned b) { return c ? 1 : b; }
int inverted(unsigned char a, unsigned char b) { return ~a == b; } /* { dg-warning "Wsign-compare" } */
int inverted_well(unsigned char a, unsigned char b) { return (a ^ 0xff) == b; }
int exclusive(int a) { return a < 0 && a > 5; } /* { dg-warning "Wlogical-op" } */
int exhaustive(int a) { return a != 1 || a != 2; } /* { dg-warning "Wlogical-op" } */
int repeated(int a) { return a > 1 && a > 1; } /* { dg-warning "Wlogical-op" } */
int constant(int a) { return a && 4; } /* { dg-warning "Wlogical-op" } */
int between(int a) { return a > 0 && a < 5; }
int distinct(int *a, long *b) { return a == b; } /* { dg-warning "Wcompare-distinct-pointer-types" } */
