/* { dg-options "-O0 -Wall" } */
void *outside = &&nowhere; /* { dg-error {label 'nowhere' referenced outside of any function} } */
_Noreturn void stops(void) { return; } /* { dg-warning {function declared 'noreturn' has a 'return' statement} } */
void gives(void) { return 1; } /* { dg-warning {'return' with a value, in function returning void} } */
int withholds(void) { return; } /* { dg-warning {'return' with no value, in function returning non-void} } */

void jumps(int n, double real)
{
    __label__ spare; /* { dg-warning {label 'spare' declared but not defined} } */
    goto inner; /* { dg-error {jump into statement expression} } */
    n = ({ inner: 1; });
twice:
twice: /* { dg-error {duplicate label 'twice'} } */
    goto *real; /* { dg-error {computed goto must be pointer type} } */
    goto *&&twice;
    continue; /* { dg-error {continue statement not within a loop} } */
    case 1:; /* { dg-error {case label not within a switch statement} } */
    else; /* { dg-error {'else' without a previous 'if'} } */
    switch (real) {} /* { dg-error {switch quantity not an integer} } */
    switch (n) {
    case 3 ... 2: /* { dg-warning {empty range specified} } */
    case 4 ... 5:
    default:
    default:; /* { dg-error {multiple default labels in one switch} } */
    }
}

void assembly(const int fixed)
{
    int x;
    asm("" : "=r"(x) : "r"(fixed));
    asm("" : "=r"(1)); /* { dg-error {lvalue required in 'asm' statement} } */
    asm("" : "=r"(fixed)); /* { dg-error {read-only parameter 'fixed' used as 'asm' output} } */
    asm("" : : "r"(gives())); /* { dg-error {invalid use of void expression} } */
    asm volatile volatile(""); /* { dg-error {duplicate 'asm' qualifier 'volatile'} } */
}
