/* { dg-do compile } */
/* { dg-options "-march=rv32imc_zfinx -mabi=ilp32 -O2" } */

void work(void);
volatile float level;
volatile int count;
__attribute__((interrupt)) void calls(void) { work(); }
__attribute__((interrupt)) void computes(void) { level *= level; }
__attribute__((interrupt)) void counts(void) { count++; }

/* { dg-final { scan-assembler-times "frcsr" 2 } } */
/* { dg-final { scan-assembler-times "fscsr" 2 } } */
