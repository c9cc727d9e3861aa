/* On RV32 a double takes two registers, and still needs no library. */
/* { dg-do run } */
/* { dg-options "-march=rv32imc_zdinx -mabi=ilp32 -O2" } */

__attribute__((noipa)) double mix(double a, double b, int n, float f) { return (a - b) * n / (b + f) + (unsigned)n; }
__attribute__((noipa)) int order(double a, double b)
{
  return (a < b) | (a <= b) << 1 | (a == b) << 2 | (a >= b) << 3 | (a > b) << 4 | (a != b) << 5
    | __builtin_isunordered(a, b) << 6 | __builtin_islessgreater(a, b) << 7;
}
volatile double nan = __builtin_nan(""), large = 3e9;

int main(void)
{
  double x = mix(9, 2, 3, 4);
  return x != 6.5 || (int)-x != -6 || (float)x != 6.5f || (unsigned)large != 3000000000u || order(1, 2) != 0xa3
    || order(2, 2) != 0x0e || order(3, 2) != 0xb8 || order(nan, 2) != 0x60;
}

/* { dg-final { scan-assembler-not "__\[a-z\]+df" } } */
