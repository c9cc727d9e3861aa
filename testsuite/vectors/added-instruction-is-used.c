/* { dg-do run } */
/* { dg-options "-march=rv32imc_zve32x -mabi=ilp32 -O3 -fmd=xvabd.md" } */
#include <riscv_vector.h>
#include "check.h"

BOTH_WAYS(apart, int, EACH a[i] = (b[i] > c[i] ? b[i] : c[i]) - (b[i] < c[i] ? b[i] : c[i]))
vint8m2_t by_name(vint8m2_t a, vint8m2_t b) { return __riscv_vabd_tu(a, a, b, 5); }

/* { dg-final { scan-assembler-times {x\.vabd\s} 2 } } */
