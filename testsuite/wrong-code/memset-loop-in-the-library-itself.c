/* A helper of `memset` does not become a call of it. */
/* { dg-options "-march=rv64gc -mabi=lp64d -O2" } */
static __attribute__((noinline)) void fill(char *p, int byte, unsigned long n) { while (n--) *p++ = byte; }
void *memset(void *p, int byte, unsigned long n) { fill(p, byte, n); return p; }
/* { dg-final { scan-assembler-not {(call|tail)\tmemset} } } */
