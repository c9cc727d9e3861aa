/* { dg-do compile } */
/* { dg-options "-march=rv32imc_xcvalu -mabi=ilp32 -O2" } */

short upper(unsigned word) { return (short)(word >> 16); }

/* { dg-final { scan-assembler {srai\s+a0,\s*a0,\s*16} } } */
/* { dg-final { scan-assembler-not {slli|cv\.} } } */
