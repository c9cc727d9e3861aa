/* The interrupted code's flags and rounding mode are part of its state. */
/* { dg-options "-march=rv32imafc -mabi=ilp32f -O2" } */
void work(void);
volatile float level;
volatile int count;
__attribute__((interrupt)) void calls(void) { work(); }
__attribute__((interrupt)) void computes(void) { level *= 1.5f; }
__attribute__((interrupt)) void sets_mode(void) { __asm__ volatile("fsrmi 1" ::: "frm"); }
__attribute__((interrupt)) void only_counts(void) { count++; }
/* { dg-final { scan-assembler-times "frcsr" 3 } } */
/* { dg-final { scan-assembler-times "fscsr" 3 } } */
