/* Each of these differs from an instruction on few inputs, most of them on one.  */
/* { dg-do run } */
/* { dg-options "-O2 -fwrapv -fmd=dsp.md" } */
#include "twice.h"

TWICE(limit_off_by_one, int, int, { int64_t s = (int64_t)a + b; return s > INT32_MAX ? INT32_MAX : s < -INT32_MAX ? -INT32_MAX : s; })
TWICE(tie_is_wrong, unsigned, unsigned, { unsigned s = a + b; return s <= a ? -1u : s; })
TWICE(symmetric_clip, int, int, { return a > 32767 ? 32767 : a < -32767 ? -32767 : a; })
TWICE(negation_wraps, uint8_t, int, { return a & ~0xff ? -a >> 31 : a; })
TWICE(other_polynomial, unsigned, unsigned, { for (int i = 0; i < 8; i++) a = a >> 1 ^ (0xedb88321 & -(a & 1)); return a; })
TWICE(top_bit_is_lost, int, unsigned, { int n = 0; for (int i = 0; i < 31; i++) n += a >> i & 1; return n; })
TWICE(one_value_is_changed, unsigned, unsigned, {
    unsigned r = 0;
    for (int i = 0; i < 32; i++) r = r << 1 | ((a >> i & 1) ^ (i == 9 && a * 3 == 3703701));
    return r;
})

/* { dg-final { scan-assembler-not {\td\.(sadd|uadd|clip|byte|crc|count|reverse)} } } */
