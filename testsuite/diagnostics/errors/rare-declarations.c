/* { dg-options "-O0 -std=gnu11 -pedantic" } */
struct later;
extern struct later later;
extern void nothing;
struct pair { int a, b; };
int word;
float real;

int folded[(int)(1.0 + 1.0)]; /* { dg-warning {size of array 'folded' is not an integer constant} } */
void narrow(char);
void narrow(a) char a; {} /* { dg-warning {promoted argument 'a' doesn't match prototype} } */
enum vast { LOW = -1, HIGH = 0xffffffffffffffff }; /* { dg-warning {ISO C restricts enumerator values to range of 'int'} } */ /* { dg-warning {enumeration values exceed range of largest integer} } */
__int128 wide; /* { dg-warning {ISO C does not support '__int128' types} } */
/* { dg-error "is not supported on this target" "" { target rv32 } .-1 } */
_Decimal32 decimal; /* { dg-error {'_Decimal32' is not supported on this target} } */
double tenth = 0.1dd; /* { dg-error {decimal floating-point not supported for this target} } */
_Static_assert(1); /* { dg-warning {ISO C does not support omitting the string in} } */
int alignment = _Alignof(word); /* { dg-warning {ISO C does not allow '_Alignof \(expression\)'} } */
void *arguments = __builtin_apply_args(); /* { dg-error {'__builtin_apply_args' is outside of a function} } */
float unknown_nan(const char *s) { return __builtin_nansf(s); } /* { dg-error {'__builtin_nansf' needs a literal number as its argument} } */
int text "a"; /* { dg-error {expected ';' before string constant} } */

void block(int n, long *other, const int (*rows)[2])
{
    struct varying { int a[n]; }; /* { dg-warning {a member of a structure or union cannot have} } */
    later = later; /* { dg-error {invalid use of incomplete type 'struct later'} } */
    block(n, &word, rows); /* { dg-warning {passing argument 2 of 'block' from incompatible pointer type} } */
    void *untyped = rows; /* { dg-warning {initialization discards 'const' qualifier from pointer target type} } */
    untyped = &nothing; /* { dg-warning {taking address of expression of type 'void'} } */
    untyped = &(static int){1}; /* { dg-warning {ISO C does not support storage class specifiers in} } */
    real = __builtin_tgmath(block, word, real); /* { dg-error {'__builtin_tgmath' needs two or more functions with equally many} } */
    __builtin_apply(word, untyped, 4); /* { dg-error {'__builtin_apply' needs a pointer to a function as argument} } */
    for (static int i; i;) {} /* { dg-error {declaration of static or extern variable 'i' in 'for'} } */
}
