/* { dg-options "-march=rv32imac -mabi=ilp32 -O2" } */

float clamp(float x) { return x < 0 ? 0 : x > 1 ? 1 : x; }
int is_nan(double x) { return x != x; }
int is_zero(double x) { return x == 0; }
float of_byte(unsigned char byte) { return byte; }
int of_two(float x, float y) { return x <= y; }

/* { dg-final { scan-assembler-not {__(lt|gt|ne|eq|unord)[sd]f2} } } */
/* { dg-final { scan-assembler {__floatunsisf} } } */
/* { dg-final { scan-assembler {__lesf2} } } */
