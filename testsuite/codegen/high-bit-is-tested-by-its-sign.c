/* { dg-options "-O2" } */
void ready(void);
void poll(unsigned status) { if (status >> 19 & 1) ready(); }

/* { dg-final { scan-assembler {slliw?\s+\w+,a0,12\s+b(lt|ge)z} } } */
