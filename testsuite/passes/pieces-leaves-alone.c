/* A device's word is read whole, and so is one that is wanted whole too. */
/* { dg-options "-O2 -march=rv32imac -mabi=ilp32" } */
unsigned status(volatile unsigned *p) { return *p >> 8 & 255; }
unsigned both(unsigned *p) { return (*p >> 16) + *p; }

/* { dg-final { scan-assembler-not {\sl[bh]u?\s} } } */
