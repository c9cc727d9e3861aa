/* { dg-do run } */
/* { dg-options "-O2 -fwrapv -fmd=dsp.md" } */
#include "twice.h"

TWICE(reduce_unsigned, int16_t, int, { int16_t u = a * 62209; int t = (int)u * 3329; t = a - t; return t >> 16; })
TWICE(reduce_product, int16_t, int16_t, { int p = a * b; return (p + (int16_t)(p * -3327) * -3329) >> 16; })
/* { dg-final { scan-assembler-times {\td\.mont\t} 2 } } */

TWICE(dot_grouped, int, int, { c += (short)a * (short)b + (a >> 16) * (b >> 16); return c; })
TWICE(dot_turned, int, int, { return (b >> 16) * (a >> 16) + c + (int16_t)b * (int16_t)a; })
TWICE(dot_wide, int, int, { return (int64_t)(int16_t)(a >> 16) * (int16_t)(b >> 16) + (int64_t)(int16_t)a * (int16_t)b + c; })
/* { dg-final { scan-assembler-times {\td\.dot\t} 3 } } */
