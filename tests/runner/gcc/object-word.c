/* expect: PASS PASS FAIL PASS */
/* { dg-do link } { dg-options "-O2" } */
/* object-has-word 0x02b54533 0xffffffff */
/* object-has-word 0x02b56533 0xffffffff */
/* { dg-final { scan-assembler "div\ta0,a0,a1" } } */
long quotient(long a, long b) { return a / b; }
int main(void) { return 0; }
