/* Each kind of loop that the manual lists is vectorized, and gives what the scalar loop does.  */
/* { dg-do run } */
/* { dg-options "-march=rv64gcv -mabi=lp64d -O3 -ffp-contract=off" } */
#include "check.h"

BOTH_WAYS(downwards, int, for (int i = n - 1; i >= 0; i--) a[i] = b[i] / 3) /* { dg-final { scan-assembler-not {vdiv} } } */
BOTH_WAYS(conditional, int, EACH if (b[i] > 5) a[i] = c[i] - 5) /* { dg-final { scan-assembler {vse32\.v[^\n]*v0\.t} } } */
BOTH_WAYS(saturating, short, EACH { int s = b[i] + c[i]; a[i] = s > 32767 ? 32767 : s < -32768 ? -32768 : s; })
/* { dg-final { scan-assembler {vsadd\.vv} } } */
BOTH_WAYS(widening, signed char, int sum = 7; EACH sum += a[i] * b[i]; return sum) /* { dg-final { scan-assembler {vwmul\.vv} } } */
BOTH_WAYS(ordered, float, float sum = 0.1f; EACH sum += a[i] * 0.37f; return sum * 4096)
/* { dg-final { scan-assembler {vfredosum\.vs} } } */
/* { dg-final { scan-assembler-not {vfredusum} } } */
BOTH_WAYS(greatest, int, int best = -9, place = -1; EACH if (a[i] > best) best = a[i], place = i; return best + place)
/* { dg-final { scan-assembler {vredmax\.vs} } } */
BOTH_WAYS(differences, int, int last = 3; EACH { int own = b[i]; a[i] = own - last; last = own; } return last)
/* { dg-final { scan-assembler {vslide1up\.vx} } } */
BOTH_WAYS(interleaved, unsigned char, EACH a[i] = b[3 * i] + b[3 * i + 1] + b[3 * i + 2]) /* { dg-final { scan-assembler {vlseg3e8\.v} } } */
BOTH_WAYS(indexed, int, int sum = 0; EACH sum += b[a[i] & 63]; return sum) /* { dg-final { scan-assembler {vluxei} } } */
BOTH_WAYS(leaving, char, EACH if ((a[i] & 31) == 9) return i; return -1) /* { dg-final { scan-assembler {vle8ff\.v} } } */
BOTH_WAYS(nested, short, EACH { int sum = 0; for (int t = 0; t < 5; t++) sum += b[i + t] * (c[t] >> 4); a[i] = sum >> 9; })
BOTH_WAYS(near, int, EACH a[i + 3] = a[i] + 1)
BOTH_WAYS(rows, unsigned char, int sum = 0; for (int y = 0; y < 9; y++, a += n) for (int x = 0; x < 16; x++) sum += a[x]; return sum)
BOTH_WAYS(statements, int, int w = b[0] ^ 5, x = b[1] ^ 5, y = b[2] ^ 5, z = b[3] ^ 5; a[0] = w, a[1] = x, a[2] = y, a[3] = z)
/* { dg-final { scan-assembler {vxor\.vi} } } */
BOTH_WAYS(overlapping_statements, int, a[0] = b[0] + 1, a[1] = b[1] + 1, a[2] = b[2] + 1, a[3] = b[3] + 1)
BOTH_WAYS(bytes, char, __builtin_memcpy(b + 150, a, n); __builtin_memset(a + n, n, n); a[2 * n] = 0;
          return __builtin_strlen(a) * 2 + (__builtin_memcmp(a, b + 150, n + 2) > 0))
