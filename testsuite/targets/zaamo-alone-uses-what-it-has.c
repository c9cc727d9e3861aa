/* { dg-do compile } */
/* { dg-options "-march=rv32im_zaamo -mabi=ilp32 -O2" } */

int add(int *p) { return __atomic_fetch_add(p, 1, __ATOMIC_RELAXED); }
int swap(int *p, int *old) { return __atomic_compare_exchange_n(p, old, 1, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED); }

/* { dg-final { scan-assembler "amoadd\\.w" } } */
/* { dg-final { scan-assembler "__atomic_compare_exchange_4" } } */
