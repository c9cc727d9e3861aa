/* { dg-options "-O0" } */
struct later;
typedef char wide __attribute__((aligned(4)));
int count;

implicit(void) { return 0; } /* { dg-warning {return type defaults to 'int'} } */
void statics(int a[static 2], int b[const *]);
int misplaced[static 2]; /* { dg-error {static or type qualifiers in non-parameter array declarator} } */
void voids[2]; /* { dg-error {declaration of 'voids' as array of voids} } */
struct later unfinished[2]; /* { dg-error {array type has incomplete element type 'struct later'} } */
wide spaced[2]; /* { dg-error {alignment of array elements is greater than element size} } */
void starred(void) { int a[*]; } /* { dg-error {'\[\*\]' not allowed in other than function prototype scope} } */
void defined_star(int a[][*]) {} /* { dg-error {'\[\*\]' not allowed in other than function prototype scope} } */
char vast[0x4000000000000000][4]; /* { dg-error {size of array 'vast' is too large} } */
int fractional[1.5]; /* { dg-error {size of array 'fractional' has non-integer type} } */
int varying[count]; /* { dg-error {variably modified 'varying' at file scope} } */
int gives_array(void)[2]; /* { dg-error {'gives_array' declared as function returning an array} } */
int (*gives_pointer(void))[2];
const void qualified(void) {} /* { dg-warning {function definition has qualified void return type} } */
void private(struct inner *); /* { dg-warning {'struct inner' declared inside parameter list will not be} } */
void lonely(void, int); /* { dg-error {'void' must be the only parameter} } */
void constant(const void); /* { dg-error {'void' as only parameter may not be qualified} } */
void stored(static int a); /* { dg-error {storage class specified for parameter 'a'} } */
void aligned(_Alignas(8) int a); /* { dg-error {alignment specified for parameter 'a'} } */
void twice(int a, int a); /* { dg-error {redefinition of parameter 'a'} } */
void unknown(int a, 1); /* { dg-error {expected declaration specifiers or '\.\.\.' before numeric constant} } */
struct later result(void) {} /* { dg-error {return type is an incomplete type} } */
void taken(struct later a) {} /* { dg-error {parameter 1 \('a'\) has incomplete type} } */
void counted(int, int);
void counted(a) int a; {} /* { dg-error {number of arguments doesn't match prototype} } */
void stray(a) int a, b; {} /* { dg-error {declaration for parameter 'b' but no such parameter} } */
void repeated(a, a) int a; {} /* { dg-error {multiple parameters named 'a'} } */
void typed(int *);
void typed(a) int a; {} /* { dg-error {argument 'a' doesn't match prototype} } */
void suited(int);
void suited(a) char a; {}
typedef void body(void) {} /* { dg-error {function definition declared 'typedef'} } */
