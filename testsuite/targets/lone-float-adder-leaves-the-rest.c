/* Every other operation on floats still goes to the library, or is done on the bits. */
/* { dg-do run } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fmd=float-adder.md" } */

volatile float a = 1.5f, b = -4.0f;
volatile long long wide = 7;

int main(void)
{
  return a + b != -2.5f || a - b != 5.5f || a * b != -6.0f || b / 8 != -0.5f || __builtin_fabsf(b) != 4.0f
    || __builtin_copysignf(a, b) != -1.5f || !(a > b) || a <= b || __builtin_isnan(a) || (int)b != -4
    || (float)wide != 7.0f || (double)a != 1.5 || (a < b ? a : b) != -4.0f || !__builtin_islessgreater(a, b);
}
