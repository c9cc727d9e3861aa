/* Zba, Zbb and Zbs are selected from plain C. */
/* { dg-do compile } */
/* { dg-options "-march=rv64gc_zba_zbb_zbs -mabi=lp64d -O2" } */

long scaled(long *p, long i) { return p[i]; }                       /* { dg-final { scan-assembler {sh3add\s} } } */
int scaled_unsigned(int *p, unsigned i) { return p[i]; }            /* { dg-final { scan-assembler {sh2add\.uw} } } */
unsigned long widened(unsigned x) { return x; }                     /* { dg-final { scan-assembler {zext\.w} } } */
long and_not(long x, long y) { return ~x & y; }                     /* { dg-final { scan-assembler {andn} } } */
int least(int x, int y) { return x < y ? x : y; }                   /* { dg-final { scan-assembler {\mmin\s} } } */
int byte(int x) { return (signed char)x; }                          /* { dg-final { scan-assembler {sext\.b} } } */
int half(int x) { return x & 0xffff; }                              /* { dg-final { scan-assembler {zext\.h} } } */
unsigned rotated(unsigned x) { return x << 5 | x >> 27; }           /* { dg-final { scan-assembler {roriw\s+a0,a0,(27|0x1b)} } } */
int count(unsigned x) { return __builtin_popcount(x); }             /* { dg-final { scan-assembler {cpopw} } } */
unsigned swapped(unsigned x) { return __builtin_bswap32(x); }       /* { dg-final { scan-assembler {rev8} } } */
long set(long x, int n) { return x | 1L << n; }                     /* { dg-final { scan-assembler {bset\s} } } */
long cleared(long x) { return x & ~(1L << 40); }                    /* { dg-final { scan-assembler {bclri} } } */
long tested(long x, long n) { return x >> n & 1; }                  /* { dg-final { scan-assembler {bext\s} } } */
