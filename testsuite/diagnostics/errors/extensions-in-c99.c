/* { dg-options "-O0 -std=c99 -pedantic" } */
struct pair { int a, b; } pair;
union either { int i; };
struct flexible { int n; int items[]; };
void procedure(void), *untyped;
int word;

struct flexible many[2]; /* { dg-warning {invalid use of structure with flexible array member} } */
struct flexible filled = {1, {2}}; /* { dg-warning {initialization of a flexible array member} } */
struct hollow {}; /* { dg-warning {struct has no members} } */
struct spaced { int a;; }; /* { dg-warning {extra semicolon in struct or union specified} } */
struct anonymous { struct { int a; }; }; /* { dg-warning {ISO C99 does not support unnamed structs/unions} } */
enum forward *ahead; /* { dg-warning {ISO C forbids forward references to 'enum' types} } */
enum wide { WIDE = 0x100000000 }; /* { dg-warning {ISO C restricts enumerator values to range of 'int'} } */
enum fixed : int { FIXED }; /* { dg-warning {ISO C does not support specifying 'enum' underlying types} } */
enum overflowing { OVER = 0x7fffffff + 1 }; /* { dg-warning {integer overflow in expression of type 'int' results in} } */ /* { dg-warning {overflow in constant expression} } */
enum folded { FOLDED = (int)(1.0 + 1.0) }; /* { dg-warning {enumerator value is not an integer constant expression} } */
typedef int again;
typedef int again; /* { dg-warning {ISO C99 does not support redefinition of a typedef} } */
typedef void action(void);
const action qualified; /* { dg-warning {ISO C forbids qualified function types} } */
_Complex int gaussian; /* { dg-warning {ISO C does not support plain 'complex' or complex} } */
double imaginary = 1.0i; /* { dg-warning {imaginary constants are a GCC extension} } */
double doubled = 1.0d; /* { dg-warning {non-standard suffix on floating constant} } */
int binary = 0b1; /* { dg-warning {ISO C does not support binary constants before C2X} } */
char escape = '\e'; /* { dg-warning {non-ISO-standard escape sequence, '.*e'} } */
int empty[1] = {}; /* { dg-warning {ISO C does not support empty initializer braces before} } */
struct pair old = {a: 1}; /* { dg-warning {obsolete use of designated initializer with ':'} } */
int bare[2] = {[1] 1}; /* { dg-warning {obsolete use of designated initializer without '='} } */
int ranged[2] = {[0 ... 1] = 1}; /* { dg-warning {ISO C forbids ranges in designators and case labels} } */
char parenthesized[] = ("a"); /* { dg-warning {array initialized from something other than a plain string} } */
void unnamed(int) {} /* { dg-warning {ISO C does not support omitting parameter names in} } */
void ahead_of(int n; int a[n], int n); /* { dg-warning {ISO C forbids forward parameter declarations} } */
inline int main(void); /* { dg-warning {'main' declared 'inline' or '_Noreturn'} } */ /* { dg-warning {inline function 'main' declared but never defined} } */
; /* { dg-warning {ISO C does not allow extra ';' outside of} } */
__extension__ struct quiet {};

void expressions(_Complex double z)
{
    __label__ end; /* { dg-warning {ISO C forbids label declarations} } */
    register int kept[2];
    void inner(void) {} /* { dg-warning {ISO C forbids nested functions} } */
    untyped = procedure; /* { dg-warning {ISO C forbids assignment between function pointer and 'void} } */
    untyped = (void *)procedure; /* { dg-warning {ISO C forbids conversion of function pointer to object} } */
    ((action *)untyped)(); /* { dg-warning {ISO C forbids conversion of object pointer to function} } */
    word = procedure < procedure; /* { dg-warning {ISO C forbids ordered comparisons of pointers to functions} } */
    word = procedure == untyped; /* { dg-warning {ISO C forbids comparison of 'void .**' with function} } */
    untyped = word ? procedure : untyped; /* { dg-warning {ISO C forbids conditional expr between 'void .**' and} } */
    word ? procedure() : 1; /* { dg-warning {ISO C forbids conditional expr with only one void} } */
    procedure + 1; /* { dg-warning {pointer to a function used in arithmetic} } */
    word = sizeof(void); /* { dg-warning {invalid application of 'sizeof' to a void type} } */
    word = __alignof__(word);
    pair = (struct pair)pair; /* { dg-warning {ISO C forbids casting nonscalar to the same type} } */
    (union either)word; /* { dg-warning {ISO C forbids casts to union type} } */
    z++; /* { dg-warning {ISO C does not support '.*+.*+' and '--' on} } */
    z = ~z; /* { dg-warning {ISO C does not support '~' for complex conjugation} } */
    word = kept[0]; /* { dg-warning {ISO C forbids subscripting 'register' array} } */
    untyped = (void *)__FUNCTION__; /* { dg-warning {ISO C does not support '__FUNCTION__' predefined identifier} } */
    untyped = (void *)__func__;
    untyped = &&end; /* { dg-warning {taking the address of a label is non-standard} } */
    goto *untyped; /* { dg-warning {ISO C forbids 'goto .**expr;'} } */
    return procedure(); /* { dg-warning {ISO C forbids 'return' with expression, in function returning} } */
end: } /* { dg-warning {ISO C does not support a label that is} } */
