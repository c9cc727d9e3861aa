/* Members of a record with many fields are found, within anonymous members too.  */
/* { dg-do run } */
#define TEN(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8, p##9

struct wide {
    int TEN(a), TEN(b), TEN(c), TEN(d);
    union { int first; struct { short low, high; }; };
    int : 32;
    struct { int a0; } named;
    int TEN(e), TEN(f), TEN(g), TEN(h);
} wide = { .h9 = 1, .high = 2, .d9 = 3, .named.a0 = 4, 5 };

_Static_assert(__builtin_offsetof(struct wide, high) == 40 * 4 + 2, "");
_Static_assert(__builtin_offsetof(struct wide, h9) == 82 * 4, "");

int main(void) { return wide.h9 != 1 || wide.first != 2 << 16 || wide.d9 != 3 || wide.a0 || wide.e0 != 5; }
