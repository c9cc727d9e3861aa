/* With a unit for floats alone, the library's comparison of doubles raises that unit's flags.  */
/* { dg-options "-march=rv32imafc -mabi=ilp32f -O2" } */

int is_large(double x) { return x > 1; }

/* { dg-final { scan-assembler {__gtdf2} } } */
