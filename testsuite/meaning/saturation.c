/* { dg-do run } */
/* { dg-options "-O2 -fwrapv -fmd=dsp.md" } */
#include "twice.h"

TWICE(add_wide, int, int, { int64_t s = (int64_t)a + b; if (s > INT32_MAX) s = INT32_MAX; if (s < INT32_MIN) s = INT32_MIN; return s; })
TWICE(add_signs, int, int, { int s = a + b; if (((a ^ b) & INT32_MIN) == 0 && (s ^ a) & INT32_MIN) s = a < 0 ? INT32_MIN : INT32_MAX; return s; })
TWICE(add_ahead, int, int, { if (b > 0 && a > INT32_MAX - b) return INT32_MAX; if (b < 0 && a < INT32_MIN - b) return INT32_MIN; return a + b; })
TWICE(add_unsigned, int, unsigned, { unsigned s = a + b; a = (a >> 31) + INT32_MAX; return (int)((a ^ b) | ~(b ^ s)) >= 0 ? a : s; })
TWICE(add_constant, int, int, { int64_t s = (int64_t)a + 100000; return s > INT32_MAX ? INT32_MAX : s; })
/* { dg-final { scan-assembler-times {\td\.sadd\t} 5 } } */

TWICE(uadd_wide, unsigned, unsigned, { uint64_t s = (uint64_t)a + b; return s >> 32 ? UINT32_MAX : s; })
TWICE(uadd_least, unsigned, unsigned, { return a + (b < ~a ? b : ~a); })
/* { dg-final { scan-assembler-times {\td\.uadd\t} 2 } } */

TWICE(sub_builtin, int, int, { int d; return __builtin_sub_overflow(b, a, &d) ? (b >> 31) ^ INT32_MAX : d; })
/* { dg-final { scan-assembler-times {\td\.ssub\t} 1 } } */

TWICE(usub_branch, unsigned, unsigned, { return a > b ? a - b : 0; })
TWICE(usub_mask, unsigned, unsigned, { unsigned d = a - b; return d & -(d <= a); })
/* { dg-final { scan-assembler-times {\td\.usub\t} 2 } } */

TWICE(clip_short, short, int, { return a > 32767 ? 32767 : a < -32768 ? -32768 : a; })
TWICE(clip_twelve, int, int, { if ((unsigned)(a + 2048) > 4095) return (a >> 31) ^ 2047; return a; })
TWICE(clip_sum, int, short, { int s = a + b; return s != (short)s ? (s < 0 ? -32768 : 32767) : s; })
/* { dg-final { scan-assembler-times {\td\.clip\t} 3 } } */

TWICE(byte_mask, uint8_t, int, { return a & ~0xff ? ~a >> 31 : a; })
TWICE(byte_shared_end, int, int, { int r = 7; if (c) r = a < 0 ? 0 : a > 255 ? 255 : a; return r + b; })
/* { dg-final { scan-assembler-times {\td\.byte\t} 2 } } */
