/* { dg-options "-O2 -march=rv32imafc -mabi=ilp32f" } */
int work(void);

int extend(unsigned x) { return ((x & 0xfff) ^ 0x800) - 0x800; }
int overflows(unsigned a, unsigned b) { return b && a > -1u / b; }
int is_empty(const char *s) { return __builtin_strlen(s) == 0; }
int passes_on(void) { int status = work(); if (status) return status; return 0; }
float length(float x, float y) { return __builtin_sqrtf(x * x + y * y); }
float may_be_negative(float x, float y) { return __builtin_sqrtf(x * x + y); }

/* { dg-final { scan-assembler {srai\s+a0,\w+,20} } } */
/* { dg-final { scan-assembler-not {divu|strlen} } } */
/* { dg-final { scan-assembler {tail\s+work} } } */
/* { dg-final { scan-assembler-times {(call|tail)\s+sqrtf} 1 } } */
