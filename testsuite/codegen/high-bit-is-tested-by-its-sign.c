/* { dg-options "-O2" } */
void ready(void);
void of_a_word(unsigned status) { if (status >> 19 & 1) ready(); }
void of_a_byte(volatile unsigned char *status) { if (*status & 0x80) ready(); }
int also_wanted_whole(unsigned char *p) { return *p & 0x80 ? *p : -1; }
void any_bit(unsigned status, int number) { if (status & 1u << number) ready(); }

/* { dg-final { scan-assembler {slliw?\s+\w+,a0,12\s+b(lt|ge)z} } } */
/* { dg-final { scan-assembler-times {\slb\s} 1 } } */
/* { dg-final { scan-assembler {any_bit:[^:]*srlw?\s+\w+,a0,a1} } } */
