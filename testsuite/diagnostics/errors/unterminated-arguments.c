/* { dg-options "-O0" } */
#define ONE(a) a
int closed = ONE(1);
int open = ONE(1; /* { dg-error {unterminated argument list invoking macro "ONE"} } */ /* { dg-error {'ONE' undeclared here \(not in a function\)} } */ /* { dg-error {expected ';' at end of input} } */
