/* { dg-options "-O2 -Wall -Wextra -Wshadow -Wstrict-aliasing=2 -Waggregate-return" } */
enum colour { RED };
struct pair { int a, b; };
int global;

int both(int a, int b) { return a || a && b; } /* { dg-warning {suggest parentheses around '&&' within '\|\|'} } */
int shifted(int a, int b) { return a << b + 1; } /* { dg-warning {suggest parentheses around '\+' inside '<<'} } */
int masked(int a, int b) { return a & b + 1; } /* { dg-warning {suggest parentheses around '\+' in operand of '&'} } */
int joined(int a, int b) { return a | b ^ 1; } /* { dg-warning {suggest parentheses around arithmetic in operand of '\|'} } */
int chained(int a, int b) { return a < b < global; } /* { dg-warning {comparisons like 'X<=Y<=Z' do not have their mathematical meaning} } */
int clear(int a, int b) { return (a || (a && b)) + (a << (b + 1)); }
int never(unsigned n) { return n < 0; } /* { dg-warning {comparison of unsigned expression in '< 0' is always} } */
int comma(int a, int b) { return a, b; } /* { dg-warning {left-hand operand of comma expression has no effect} } */
signed char narrowed(void) { return 300; } /* { dg-warning {overflow in conversion from 'int' to 'signed char' changes} } */
int saturated(void) { return 1e20; } /* { dg-warning {overflow in conversion from 'double' to 'int' changes value} } */
float *punned(void) { return (float *)&global; } /* { dg-warning {dereferencing type-punned pointer might break strict-aliasing rules} } */
int hides(int global) { return global; } /* { dg-warning {declaration of 'global' shadows a global declaration} } */
int hides_local(void) { int a = 1; { int a = 2; global = a; } return a; } /* { dg-warning {declaration of 'a' shadows a previous local} } */
struct pair whole(void) { return (struct pair){1, 2}; } /* { dg-warning {function returns an aggregate} } */
static int silent(void) {} /* { dg-warning {no return statement in function returning non-void} } */
int (*kept)(void) = silent;
void cases(enum colour c) { switch (c) { case RED: case 7:; } } /* { dg-warning {case value '7' not in enumerated type 'enum colour'} } */
void below(unsigned char c) { switch (c) { case -1:; } } /* { dg-warning {case label value is less than minimum value for} } */
int main(int count) { return count; } /* { dg-warning {'main' takes only zero or two arguments} } */
