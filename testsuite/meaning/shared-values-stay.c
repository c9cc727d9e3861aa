/* What else a piece of code gives or does is kept, whether or not its result is replaced.  */
/* { dg-do run } */
/* { dg-options "-O2 -fwrapv -fmd=dsp.md" } */
#include "twice.h"

static int flag;

TWICE(sum_is_kept, unsigned, unsigned, { unsigned s = a + b; return (s < a ? -1u : s) * 3 ^ s; })
TWICE(arm_stores, int, int, { flag = 0; if (a > 255) { a = 255; flag = 1; } else if (a < 0) a = 0; return a + 1000 * flag; })
TWICE(two_results, unsigned, unsigned, { unsigned r = 0; for (int i = 0; i < 32; i++, a >>= 1) { r = r << 1 | (a & 1); b += r; } return r ^ b; })
TWICE(counter_is_kept, unsigned, unsigned, { int i; for (i = 0; i < 8; i++) a = a >> 1 ^ (0xedb88320 & -(a & 1)); return a + i; })
TWICE(in_a_loop, int, int, { for (int i = 0; i < (c & 7); i++) { a += b; a = a < 0 ? 0 : a > 255 ? 255 : a; } return a; })
TWICE(chained, int, int, { int x = a < 0 ? 0 : a > 255 ? 255 : a; x += b; return x < 0 ? 0 : x > 255 ? 255 : x; })
TWICE(constant_after_unrolling, int, int, { for (int i = 0; i < 2; i++) { int x = 300 * i - 1; a += x < 0 ? 0 : x > 255 ? 255 : x; } return a; })
