/* A function with many callers is taken to run often, so more is inlined in it.  */
/* { dg-options "-march=rv64gc -mabi=lp64d -O2" } */

#define ROUND(count) (x += x << count, x ^= x >> 6)
#define MIX(name) unsigned name(unsigned x) { return ROUND(10), ROUND(3), ROUND(11), ROUND(5); }
MIX(mix)
MIX(stir)

__attribute__((noinline)) unsigned popular(unsigned x) { return mix(x) + 1; }
__attribute__((noinline)) unsigned lonely(unsigned x) { return stir(x) + 1; }
unsigned all(unsigned x) { return lonely(popular(popular(popular(popular(x))))); }

/* { dg-final { scan-assembler-not {call\tmix} } } */
/* { dg-final { scan-assembler {call\tstir} } } */
