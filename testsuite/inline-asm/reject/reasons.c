/* A constraint that cannot be met says why, at its operand. */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2" } */

void f(int v, float real, long double wide)
{
  asm volatile("" : : "r"(v),
               "v"(v)); /* { dg-error "16:impossible constraint in 'asm': 'v' is not a constraint; did you mean 'vr'\\?" } */
  asm volatile("" : : "I"(4096)); /* { dg-error "'I' takes -2048 to 2047, and the value is 4096" } */
  asm volatile("" : : "f"(real)); /* { dg-error "'f' needs the F extension, which -march=rv32imac lacks" } */
  asm volatile("" : : "n"(v)); /* { dg-error "'n' takes an integer whose value is known, and the value is not a constant" } */
  asm volatile("" : : "r"(wide)); /* { dg-error "too wide for the registers of 'r'" } */
  asm volatile("" : : "I,r"(v), "r,J"(v)); /* { dg-error "'I' takes" } */
  asm volatile("nop %1" : : "r"(v)); /* { dg-error "21:invalid 'asm': operand number out of range" } */
  asm volatile("%c0" : : "r"(v)); /* { dg-error "'%c' takes a constant, and operand 0 is not one" } */
  if (0)
    asm volatile("%w0" : : "I"(4096));
}
