/* A handler saves the temporaries that it uses, and if it calls, all that the callee may. */
/* { dg-options "-O2 -march=rv32imafc -mabi=ilp32f" } */
volatile int ticks;
void work(void);

__attribute__((interrupt)) void timer(void) { ticks++; }
__attribute__((interrupt("supervisor"))) void device(void) { work(); }
__attribute__((naked)) void start(void) { __asm__("j timer"); }
/* { dg-final { scan-assembler {timer:[^:]*\msw\s+a[0-5],\s*[0-9]+\(sp\)[^:]*\mmret\M} } } */
/* { dg-final { scan-assembler-times {\msw\s+t6,} 1 } } */
/* { dg-final { scan-assembler-times {\mfsw\s+ft11,} 1 } } */
/* { dg-final { scan-assembler-times {\mfrcsr\M} 1 } } */
/* { dg-final { scan-assembler-times {\msret\M} 1 } } */
/* { dg-final { scan-assembler-not {\mret\M} } } */
