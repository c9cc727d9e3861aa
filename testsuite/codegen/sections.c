/* { dg-options "-O2 -fno-pie -fdata-sections -ffunction-sections" } */
int small_zero, small_one = 1, large_zero[100], large_one[100] = {1};
const int small_constant = 1, large_constant[100] = {1};
_Thread_local int thread_zero, thread_one = 1;
const char *text(void) { return "merged"; }
static const int unused[100] = {1};
__attribute__((constructor(200))) static void early(void) { large_zero[0] = 1; }
/* { dg-final { scan-assembler {\.sbss\.small_zero} } } */
/* { dg-final { scan-assembler {\.sdata\.small_one} } } */
/* { dg-final { scan-assembler {\.bss\.large_zero} } } */
/* { dg-final { scan-assembler {\.data\.large_one} } } */
/* { dg-final { scan-assembler {\.srodata\.small_constant} } } */
/* { dg-final { scan-assembler {\.rodata\.large_constant} } } */
/* { dg-final { scan-assembler {\.tbss\.thread_zero} } } */
/* { dg-final { scan-assembler {\.tdata\.thread_one} } } */
/* { dg-final { scan-assembler {\.text\.text} } } */
/* { dg-final { scan-assembler {\.rodata\.str1\.[0-9]+\.\S+,\s*"aMS"} } } */
/* { dg-final { scan-assembler {\.init_array\.00200} } } */
/* { dg-final { scan-assembler-not {unused} } } */
