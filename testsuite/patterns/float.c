/* The four fused forms, halves, and constants that need no load. */
/* { dg-do compile } */
/* { dg-options "-march=rv32gc_zfh_zfa -mabi=ilp32d -O2" } */

double plus(double a, double b, double c) { return __builtin_fma(a, b, c); }      /* { dg-final { scan-assembler {fmadd\.d} } } */
double minus(double a, double b, double c) { return __builtin_fma(a, b, -c); }    /* { dg-final { scan-assembler {fmsub\.d} } } */
double from(double a, double b, double c) { return __builtin_fma(a, -b, c); }     /* { dg-final { scan-assembler {fnmsub\.d} } } */
double both(double a, double b, double c) { return __builtin_fma(-a, b, -c); }    /* { dg-final { scan-assembler {fnmadd\.d} } } */
_Float16 halves(_Float16 a, _Float16 b) { return a + b; }                         /* { dg-final { scan-assembler {fadd\.h} } } */
double zero(void) { return 0; }                                                   /* { dg-final { scan-assembler {fcvt\.d\.w\s+fa0,zero} } } */
double quarter(void) { return 0.25; }                                             /* { dg-final { scan-assembler {fli\.d\s+fa0,0\.25} } } */
float three(void) { return 3; }                                                   /* { dg-final { scan-assembler {fli\.s\s+fa0,3\.0} } } */
float sixteen(void) { return 16; }                                                /* { dg-final { scan-assembler {fli\.s\s+fa0,16\.0} } } */
double minus_one(void) { return -1; }                                             /* { dg-final { scan-assembler {fli\.d\s+fa0,-1\.0} } } */

/* Two bits of fraction, but not in the list. */
float unlisted(void) { return 3.5f; }                                             /* { dg-final { scan-assembler-times {fli\.} 4 } } */
