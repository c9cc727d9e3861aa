/* { dg-options "-O2" } */
void clear(volatile char *p, unsigned long count) { while (count--) *p++ = 0; }
void read_out(char *restrict to, const volatile char *restrict from, unsigned long count) { while (count--) *to++ = *from++; }
/* { dg-final { scan-assembler-not {mem(set|cpy|move)} } } */
