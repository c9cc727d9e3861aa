/* { dg-options "-O0" } */
int number, function(void);
struct bits { int one : 1; } bits;

typedef int valued = 1; /* { dg-error {typedef 'valued' is initialized .*(use '__typeof__' instead.*)} } */
int initialized(void) = 0; /* { dg-error {function 'initialized' is initialized like a variable} } */
typedef _Alignas(8) int aligned_type; /* { dg-error {alignment specified for typedef 'aligned_type'} } */
_Alignas(8) void aligned_function(void); /* { dg-error {alignment specified for function 'aligned_function'} } */
void number(void); /* { dg-error {'number' redeclared as different kind of symbol} } */
static int function(void); /* { dg-error {static declaration of 'function' follows non-static declaration} } */
static int number; /* { dg-error {'number' redeclared as different kind of symbol} } */
static int private;
int private; /* { dg-error {non-static declaration of 'private' follows static declaration} } */
extern int shared;
extern const int shared; /* { dg-error {conflicting type qualifiers for 'shared'} } */
extern __thread int shared_too;
extern int shared_too; /* { dg-error {'shared_too' is thread-local or a register in one declaration,} } */
int renamed asm("one");
extern int renamed asm("two"); /* { dg-warning {'asm' declaration ignored due to conflict with previous rename} } */
inline struct tag; /* { dg-error {'inline', '_Noreturn' or 'constexpr' in empty declaration} } */
register struct other; /* { dg-error {'auto' or 'register' in file-scope empty declaration} } */
__auto_type; /* { dg-error {'__auto_type' in empty declaration} } */
int; /* { dg-warning {useless type name in empty declaration} } */
struct { int a; }; /* { dg-warning {unnamed struct/union that defines no instances} } */
static struct third { int a; }; /* { dg-warning {useless storage class or qualifier in empty declaration} } */
_Static_assert(number, "unknown"); /* { dg-error {expression in static assertion is not an integer constant} } */
_Static_assert(1, "holds");
auto int automatic; /* { dg-error {file-scope declaration of 'automatic' specifies 'auto'} } */
register int nameless; /* { dg-error {register name not specified for 'nameless'} } */
register long pinned asm("s5") = 1; /* { dg-error {global register variable 'pinned' has initial value} } */
extern int external = 1; /* { dg-warning {'external' initialized and declared 'extern'} } */
extern const int constant = 1;
void nothing = 0; /* { dg-error {variable 'nothing' has initializer but incomplete type} } */
int char both; /* { dg-error {two or more data types in declaration specifiers} } */
long long long longest; /* { dg-error {'long long long' is too long for rcc} } */
signed unsigned either; /* { dg-error {both 'signed' and 'unsigned' in declaration specifiers} } */
static extern int classes; /* { dg-error {multiple storage classes in declaration specifiers} } */
typedef __thread int threaded; /* { dg-error {'_Thread_local' used with 'auto', 'register' or 'typedef'} } */
short double mixed; /* { dg-error {invalid combination of type specifiers} } */
restrict int plain; /* { dg-error {invalid use of 'restrict'} } */
int *restrict pointer;
typedef int pair[2];
_Atomic pair atomic_array; /* { dg-error {'_Atomic'-qualified array or function type} } */
_Atomic(const int) atomic_constant; /* { dg-error {'_Atomic' applied to a qualified type} } */
inline int variable; /* { dg-warning {variable 'variable' declared 'inline'} } */
_Alignas(1) int reduced; /* { dg-error {'_Alignas' specifiers cannot reduce alignment of 'reduced'} } */
_Alignas(struct later) int unaligned; /* { dg-error {invalid application of '_Alignas' to an incomplete or function} } */ /* { dg-error {'_Alignas' specifiers cannot reduce alignment of 'unaligned'} } */
int named = sizeof(_Alignas(8) int); /* { dg-error {alignment specified for type name} } */
int stored = sizeof(static int); /* { dg-error {expected specifier-qualifier-list, not a storage class or function specifier} } */

void block(int n)
{
    typedef int row[n];
    typedef int row[n]; /* { dg-error {redefinition of typedef 'row' with variably modified type} } */
    int local;
    extern int local; /* { dg-error {extern declaration of 'local' follows declaration with no linkage} } */
    int again;
    int again; /* { dg-error {redeclaration of 'again' with no linkage} } */
    __auto_type copy = n;
    __auto_type field = bits.one; /* { dg-error {'__auto_type' used with a bit-field initializer} } */
    __auto_type *starred = &n; /* { dg-error {an inferred type needs a plain identifier with an} } */
    __auto_type first = 1, second = 2; /* { dg-error {an inferred type may only be used with a} } */
    int labelled asm("label"); /* { dg-warning {ignoring 'asm' specifier for non-static local variable 'labelled'} } */
    register _Alignas(8) int kept; /* { dg-error {alignment specified for 'register' object 'kept'} } */
    extern int given = 1; /* { dg-error {'given' has both 'extern' and initializer} } */
    extern int (*linked)[n]; /* { dg-error {'linked' has a variably modified type, and linkage} } */
    int (*returned(void))[n]; /* { dg-error {non-nested function with variably modified type} } */
    static int lasting[n]; /* { dg-error {storage size of 'lasting' isn't constant} } */
    __thread int own; /* { dg-error {function-scope 'own' implicitly auto and declared '_Thread_local'} } */
    int unsized[]; /* { dg-error {array size missing in 'unsized'} } */
    void empty; /* { dg-error {variable or field 'empty' declared void} } */
}
