/* The counter passes its bound after three turns, but only by wrapping, so the loop goes on.  */
/* { dg-options "-O2" } */
volatile int turns;
void wraps(void) { for (unsigned i = -8; i < -1u; i += 3) turns++; }
/* { dg-final { scan-assembler {\m(bne|bnez|bltu)\M} } } */
