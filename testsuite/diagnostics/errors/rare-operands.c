/* { dg-options "-O0" } */
void wide(void) { register long double a asm("t6") = 1; asm("" : : "r"(a)); } /* { dg-error {register specified for 'a' isn't suitable for data type} } */
void once(int x) { asm("" : "=r"(x) : "0"(x)); }
__attribute__((naked)) int valued(void) { return 1; } /* { dg-error {a 'naked' function has no code with which to} } */
