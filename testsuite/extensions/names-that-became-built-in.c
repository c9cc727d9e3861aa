/* { dg-do compile } */
/* { dg-options "-O2 -march=rv32imac_zbb -fmd=names-that-became-built-in.md" } */
int square(int a) { return __builtin_riscv_clz_32(a); }

/* { dg-final { scan-assembler {\tpause\tt[34],a0} } } */
