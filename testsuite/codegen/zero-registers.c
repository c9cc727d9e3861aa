/* { dg-options "-O2 -march=rv64gc -mabi=lp64d -fzero-call-used-regs=used-gpr" } */
int used(int a, int b) { return a + b; }
__attribute__((zero_call_used_regs("skip"))) int skipped(int a, int b) { return a - b; }
__attribute__((zero_call_used_regs("all-arg"))) double arguments(double a) { return a; }
/* { dg-final { scan-assembler-times {li\s+a1,\s*0} 2 } } */
/* { dg-final { scan-assembler-times {li\s+a0,\s*0} 1 } } */
/* { dg-final { scan-assembler-times {fmv\.d\.x\s+fa[1-7],\s*zero} 7 } } */
/* { dg-final { scan-assembler-not {li\s+t\d} } } */
