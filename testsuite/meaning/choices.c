/* A conditional move is found in each polarity and width.  */
/* { dg-do run } */
/* { dg-options "-O2 -fmd=dsp.md" } */
#include "twice.h"

TWICE(if_set, long, long, { return c ? a : b; })
TWICE(if_clear, long, long, { return !c ? a : b; })
TWICE(ints, int, int, { if (c == 0) a = b; return a; })
TWICE(bytes, uint8_t, uint8_t, { return c ? b : a; })
TWICE(compared, int, int, { return a >= c ? b : a; })
TWICE(doubles, long long, long long, { return (int)c ? a : b; })

/* { dg-final { scan-assembler-not {(?s)\n(if_set|if_clear|ints|bytes|compared|doubles):[^:]*\tb[a-z]+\t} } } */
