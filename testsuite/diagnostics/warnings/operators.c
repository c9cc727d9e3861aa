/* { dg-options "-O0 -Wall -Wextra -Wduplicated-cond -Wduplicated-branches -Wshift-overflow=2" } */
int table[8], next(void);
#define TWO 2

int product(int a, int b) { return a * b ? 1 : 0; } /* { dg-warning "Wint-in-bool-context" } */
int shifted(int a) { return a << 1 && a; } /* { dg-warning "Wint-in-bool-context" } */
int shifted_bits(unsigned a) { return a << 1 && a; }
_Bool arms(int a) { return a ? 2 : 3; } /* { dg-warning "Wint-in-bool-context" } */
int complement(_Bool b) { return ~b; } /* { dg-warning "Wbool-operation" } */
_Bool stepped(_Bool b) { return ++b; } /* { dg-warning "Wbool-operation" } */
int bits(int a, int b) { return !a & b; } /* { dg-warning "Wparentheses" } */
int bits_well(int a, int b) { return (!a & !b) | ((!a) & b); }
int omitted(int a, int b) { return a < b ?: 7; } /* { dg-warning "Wparentheses" } */
int omitted_well(int a) { return a ?: 7; }
int power = 2 ^ 8; /* { dg-warning "Wxor-used-as-pow" } */
int flipped = (0x2 ^ 8) + (TWO ^ 8);
int by_pointer(int *p) { return sizeof p / sizeof *p; } /* { dg-warning "Wsizeof-pointer-div" } */
int by_other(void) { return sizeof table / sizeof(short); } /* { dg-warning "Wsizeof-array-div" } */
int count(void) { return sizeof table / sizeof *table + sizeof table / (sizeof(short)); }
int parameter(int a[4]) { return sizeof a; } /* { dg-warning "Wsizeof-array-argument" } */
int element(int a[4]) { return sizeof a[0]; }
int subscript(char c) { return table[c]; } /* { dg-warning "Wchar-subscripts" } */
int subscript_well(unsigned char c) { return table[c]; }
int into_sign = 1 << 31; /* { dg-warning "Wshift-overflow" } */
unsigned top = 1u << 31;
int backward(int a) { return a << -1; } /* { dg-warning "Wshift-count-negative" } */
int beyond(int a) { return a >> 32; } /* { dg-warning "Wshift-count-overflow" } */
int negative(int n) { return -1 << n; } /* { dg-warning "Wshift-negative-value" } */
int divided(int a) { return a / 0; } /* { dg-warning "Wdiv-by-zero" } */
int unevaluated(int a) { return sizeof(a / 0); }
int twice(int i) { i = i++; return i; } /* { dg-warning "Wsequence-point" } */
void indexed(int i) { table[i] = i++; } /* { dg-warning "Wsequence-point" } */
int sequenced(int i) { i = (i++, i); return i++ && i; }
int separate(int i, int j) { table[i++] = j++; return i + j; }
void computed(int *p) { *p++; } /* { dg-warning "Wunused-value" } */
void last(int a) { next(), a; } /* { dg-warning "Wunused-value" } */
void discarded(volatile int *p) { *p++; (void)(next() + 1); }

int chain(int a)
{
    if (a == 1)
        return 3;
    else if (a == 2)
        return 4;
    else if (a == 1) /* { dg-warning "Wduplicated-cond" } */
        return 5;
    if (next())
        return 6;
    else if (next())
        return 7;
    if (a) /* { dg-warning "Wduplicated-branches" } */
        table[0] = a;
    else
        table[0] = a;
    return a > 9 ? a + 1 : a + 1; /* { dg-warning "Wduplicated-branches" } */
}
