/* A loop whose counter or index might wrap is vectorized for the runs in which it does not, and is still right in the others.  */
/* { dg-do run } */
/* { dg-options "-march=rv64gcv -mabi=lp64d -O3" } */
#include "check.h"

BOTH_WAYS(rows, int, for (unsigned i = 0; i < n; i++) a[i + n] += b[i + n % 7])
BOTH_WAYS(up_to_and_with, int, for (unsigned i = 0; i <= n; i++) a[i] = b[i] + 1)
BOTH_WAYS(at_least_once, int, unsigned i = 3; do a[i] *= 3; while (++i < n))
BOTH_WAYS(in_a_byte, int, for (unsigned char i = 0; i < n; i++) a[i] *= 3)
BOTH_WAYS(wraps_upwards, long, for (unsigned i = 0; i < n; i++) a[i] = i + (unsigned)(n - 40) * 2)
BOTH_WAYS(wraps_downwards, long, for (unsigned i = 0; i < n; i++) a[i] = 50 - n - i)
BOTH_WAYS(wraps_by_a_stride, long, for (unsigned i = 0; i < n; i++) a[i] = i * (n * 0x100000u))
BOTH_WAYS(swapped, unsigned, EACH a[i] = __builtin_bswap32(b[i]))
BOTH_WAYS(swapped_long, unsigned long, EACH a[i] = __builtin_bswap64(b[i]))
BOTH_WAYS(counted, unsigned, EACH a[i] = __builtin_popcount(b[i]))

/* { dg-final { scan-assembler {\nrows:[^@]*vse32} } } */
/* { dg-final { scan-assembler {\nup_to_and_with:[^@]*vse32} } } */
/* { dg-final { scan-assembler {\nat_least_once:[^@]*vse32} } } */
/* { dg-final { scan-assembler {\nin_a_byte:[^@]*vse32} } } */
/* { dg-final { scan-assembler {\nswapped:[^@]*vse32} } } */
/* { dg-final { scan-assembler {\ncounted:[^@]*vse32} } } */
