/* What only dead code used goes, and what is marked as used stays. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

static __attribute__((noinline)) int orphan(int x) { return x * x; }
static __attribute__((used)) int kept(int x) { return x; }
int caller(int x) { int never = (x & 0xff) > 300; return never ? orphan(x) : x; }

/* { dg-final { scan-assembler-not {orphan} } } */
/* { dg-final { scan-assembler-times {kept:} 1 } } */
