/* CORE-V's packed lanes serve plain loops, whatever their length, alignment and overlap.  */
/* { dg-do run } */
/* { dg-options "-march=rv32imc_xcvalu_xcvhwlp_xcvmem_xcvsimd -mabi=ilp32 -O3" } */
#include "check.h"

BOTH_WAYS(sum, unsigned char, EACH a[i] = b[i] + c[i]) /* { dg-final { scan-assembler {cv\.add\.b} } } */
BOTH_WAYS(shifted, short, EACH a[i] = b[i] >> 3) /* { dg-final { scan-assembler {cv\.sra\.sci\.h} } } */
BOTH_WAYS(distance, unsigned char, int sum = 0; EACH sum += __builtin_abs(a[i] - b[i]); return sum)
/* { dg-final { scan-assembler {cv\.sdotup\.sci\.b} } } */
BOTH_WAYS(chosen, signed char, EACH a[i] = b[i] == c[i] ? 1 : b[i]) /* { dg-final { scan-assembler {cv\.cmp(eq|ne)\.b} } } */
BOTH_WAYS(added, signed char, EACH { int s = b[i] + c[i]; a[i] = s > 127 ? 127 : s < -128 ? -128 : s; })
BOTH_WAYS(subtracted, signed char, EACH { int s = b[i] - c[i]; a[i] = s > 127 ? 127 : s < -128 ? -128 : s; })
BOTH_WAYS(brightened, unsigned char, EACH a[i] = b[i] + c[i] > 255 ? 255 : b[i] + c[i])
BOTH_WAYS(darkened, unsigned char, EACH a[i] = b[i] - c[i] < 0 ? 0 : b[i] - c[i])
/* The instruction's sum wraps, and this one does not.  */
BOTH_WAYS(halved, unsigned char, EACH a[i] = (b[i] + c[i]) >> 1) /* { dg-final { scan-assembler-not {cv\.avg} } } */
