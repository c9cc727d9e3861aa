/* { dg-options "-O0" } */
struct pair { int a; const int fixed; int bits : 3; } pair;
struct empty {} *nothing;
struct later *later;
union either { int i; } either;
_Atomic struct { int a; } atomic;
const struct { int a; } frozen;
int array[2], (*unsized)[], *pointer, word;
double real;
void procedure(void), take(int), any(), early(struct later);

void assignments(void)
{
    array = pointer; /* { dg-error {assignment to expression with array type} } */
    frozen.a = 1; /* { dg-error {assignment of member 'a' in read-only object} } */
    pair.fixed = 1; /* { dg-error {assignment of read-only member 'fixed'} } */
    pair.a = word = 1;
    1++; /* { dg-error {lvalue required as increment operand} } */
    1--; /* { dg-error {lvalue required as decrement operand} } */
    either++; /* { dg-error {wrong type argument to increment} } */
    pointer = word; /* { dg-warning {assignment to 'int .**' from 'int' makes pointer from} } */
    word = pointer; /* { dg-warning {assignment to 'int' from 'int .**' makes integer from} } */
    take(either); /* { dg-error {incompatible type for argument 1 of 'take': expected 'int',} } */
    long *other = pointer; /* { dg-warning {initialization of 'long int .**' from incompatible pointer type} } */
    word = procedure(); /* { dg-error {void value not ignored as it ought to be} } */
}

int returns(void) { return either; } /* { dg-error {incompatible types when returning type 'union either' but 'int'} } */
long *returns_other(void) { return pointer; } /* { dg-warning {returning 'int .**' from a function with incompatible return} } */

void arithmetic(void)
{
    unsized + 1; /* { dg-error {invalid use of array with unspecified bounds} } */
    later + 1; /* { dg-error {invalid use of undefined type 'struct later'} } */
    nothing - nothing; /* { dg-error {arithmetic on pointer to an empty aggregate} } */
    word = pointer - array;
    word = pointer == word; /* { dg-warning {comparison between pointer and integer} } */
    word = +pointer; /* { dg-error {wrong type argument to unary plus} } */
    word = -pointer; /* { dg-error {wrong type argument to unary minus} } */
    word = ~real; /* { dg-error {wrong type argument to bit-complement} } */
    word = !either; /* { dg-error {wrong type argument to unary exclamation mark} } */
    word = __real__ pointer; /* { dg-error {wrong type argument to __real} } */
    pointer = &1; /* { dg-error {lvalue required as unary '&' operand} } */
    word = sizeof pair.bits; /* { dg-error {'sizeof' applied to a bit-field} } */
    word = sizeof *later; /* { dg-error {invalid application of 'sizeof' to incomplete type 'struct later'} } */
    __typeof__(pair.bits) copy; /* { dg-error {'typeof' applied to a bit-field} } */
    if (either) {} /* { dg-error {used union type value where scalar is required} } */
    while (pair) {} /* { dg-error {used struct type value where scalar is required} } */
    word = word ? either : 1; /* { dg-error {type mismatch in conditional expression} } */
    pointer = word ? pointer : word; /* { dg-warning {pointer/integer type mismatch in conditional expression} } */
    pointer = word ? pointer : &real; /* { dg-warning {pointer type mismatch in conditional expression} } */
    pointer = word ? pointer : 0;
}

void postfix(void)
{
    word(); /* { dg-error {called object 'word' is not a function or function} } */
    early(pair); /* { dg-error {type of formal parameter 1 is incomplete} } */
    any(procedure()); /* { dg-error {invalid use of void expression} } */
    word[1]; /* { dg-error {subscripted value is neither array nor pointer nor vector} } */
    array[real]; /* { dg-error {array subscript is not an integer} } */
    (&procedure)[1]; /* { dg-error {subscripted value is pointer to function} } */
    (&pair).a; /* { dg-error {the base of '.*.a' is a pointer; did you} } */
    word.a; /* { dg-error {request for member 'a' in something not a structure} } */
    later->a; /* { dg-error {invalid use of undefined type 'struct later'} } */
    word = atomic.a; /* { dg-warning {accessing a member 'a' of an atomic record} } */
    *word; /* { dg-error {invalid type argument of unary '.**' .*(have 'int'.*)} } */
    word = 1[array] + (&pair)->a;
    undeclared(); /* { dg-warning {implicit declaration of function 'undeclared'} } */
}

void casts(void)
{
    (int[2])word; /* { dg-error {cast specifies array type} } */
    (int(void))word; /* { dg-error {cast specifies function type} } */
    (struct pair)word; /* { dg-error {conversion to non-scalar type requested} } */
    (enum unknown)word; /* { dg-error {conversion to incomplete type} } */
    (int)pair; /* { dg-error {aggregate value used where a scalar was expected} } */
    (int *)real; /* { dg-error {cannot convert to a pointer type} } */
    (double)pointer; /* { dg-error {pointer value used where a floating-point was expected} } */
    (union either)real; /* { dg-error {cast to union type from type not present in} } */
    either = (union either)word;
}

void selections(int n)
{
    _Generic(n, int(void): 1, default: 2); /* { dg-error {'_Generic' association has function type} } */
    _Generic(n, struct later: 1, default: 2); /* { dg-error {'_Generic' association has incomplete type} } */
    _Generic(n, int[n]: 1, default: 2); /* { dg-error {'_Generic' association has variable length type} } */
    _Generic(n, long: 1, long int: 2, default: 3); /* { dg-error {'_Generic' specifies two compatible types} } */
    _Generic(n, default: 1, default: 2); /* { dg-error {duplicate 'default' case in '_Generic'} } */
    word = _Generic(n, int: 1, default: 2);
}

int outside = missing; /* { dg-error {'missing' undeclared here .*(not in a function.*)} } */
const char *name = __func__; /* { dg-warning {'__func__' is not defined outside of function scope} } */
int braced = ({ 1; }); /* { dg-error {braced-group within expression allowed only inside a function} } */ /* { dg-error {expected identifier or '.*(' before '.*)' token} } */
