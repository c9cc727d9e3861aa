/* { dg-options "-O0" } */
void fine(int x) { register int a asm("a0") = x; asm("" : "=&r"(x), "+r"(a) : "%r"(1), "r"(2) : "t0", "memory"); }
void named(void) { register int a asm("q9") = 1; asm("" : : "r"(a)); } /* { dg-error {invalid register name 'q9' for 'a'} } */
void stack(void) { asm("" : : : "sp"); } /* { dg-warning {listing the stack pointer register 'sp' in a clobber} } */
void clobber(void) { asm("" : : : "q9"); } /* { dg-error {unknown register name 'q9' in 'asm'} } */
void unmarked(int x) { asm("" : "r"(x)); } /* { dg-error {output operand constraint lacks '='} } */
void matched(int x, int y) { asm("" : "=r"(x), "=0"(y)); } /* { dg-error {matching constraint not valid in output operand} } */
void both(int x) { asm("" : : "+r"(x)); } /* { dg-error {input operand constraint contains '.*+'} } */
void written(int x) { asm("" : : "=r"(x)); } /* { dg-error {input operand constraint contains '='} } */
void early(int x) { asm("" : : "&r"(x)); } /* { dg-error {input operand constraint contains '&'} } */
void last(int x) { asm("" : : "%r"(x)); } /* { dg-error {'%' constraint used with last operand} } */
void alternatives(int x) { asm("" : "=r,m"(x) : "r"(x)); } /* { dg-error {operand constraints for 'asm' differ in number of alternatives} } */
void absent(int x) { asm("" : "=r"(x) : "3"(x)); } /* { dg-error {matching constraint references invalid operand number} } */
