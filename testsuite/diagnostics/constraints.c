/* Each violated constraint is one error, and checking goes on. */
struct pair { int first, second; int bits : 3; };
struct opaque;
const int fixed = 1;
int twice(int);

int conflicting;
long conflicting;                       /* { dg-error "conflicting types for 'conflicting'" } */
struct opaque unknown_size;             /* { dg-error "storage size of 'unknown_size' isn't known" } */
int negative[-1];                       /* { dg-error "size of array 'negative' is negative" } */
int computed = twice(1);                /* { dg-error "initializer element is not constant" } */
struct { int a; char a; } repeated;     /* { dg-error "duplicate member 'a'" } */
struct { char wide : 9; } narrow;       /* { dg-error "width of 'wide' exceeds its type" } */
enum { LAST = 0x7fffffff, BEYOND };     /* { dg-error "overflow in enumeration values" } */
int indexed[2] = { [2] = 1 };           /* { dg-error "array index in initializer exceeds array bounds" } */
_Static_assert(sizeof(char) == 2, "no"); /* { dg-error "static assertion failed: \"no\"" } */
missing_t value;                        /* { dg-error "unknown type name 'missing_t'" } */

void expressions(struct pair pair, int *pointer, double real)
{
  register int held;
  fixed = 2;                            /* { dg-error "assignment of read-only variable 'fixed'" } */
  real + 1 = 2;                         /* { dg-error "lvalue required as left operand of assignment" } */
  pointer = &pair.bits;                 /* { dg-error "cannot take address of bit-field 'bits'" } */
  pointer = &held;                      /* { dg-error "address of register variable 'held' requested" } */
  pair.third = 1;                       /* { dg-error "'struct pair' has no member named 'third'" } */
  held = real % 2;                      /* { dg-error "invalid operands to binary %" } */
  held = pair;                          /* { dg-error "incompatible types when assigning to type 'int'" } */
  twice(1, 2);                          /* { dg-error "too many arguments to function 'twice'" } */
  held = nowhere + nowhere;             /* { dg-error "'nowhere' undeclared" } */
  held = _Generic(real, int: 1);        /* { dg-error "not compatible with any association" } */
  asm("" : [x] "=r"(held) : [x] "r"(1)); /* { dg-error "duplicate 'asm' operand name 'x'" } */
}

void statements(int n)
{
  break;                                /* { dg-error "break statement not within loop or switch" } */
  goto inside;                          /* { dg-error "jump into scope of identifier with variably modified type" } */
  goto absent;                          /* { dg-error "label 'absent' used but not defined" } */
  { int array[n]; inside: array[0] = 0; }
  switch (n) {
  case 1 ... 5:
  case 3:;                              /* { dg-error "duplicate \\(or overlapping\\) case value" } */
  case n:;                              /* { dg-error "case label does not reduce to an integer constant" } */
  }
}
