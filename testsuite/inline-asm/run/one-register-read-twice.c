/* A register variable may be both an output and an input, and a local one may name the stack pointer. */
/* { dg-do run } */

int main(void)
{
  register long a0 asm("a0") = 20;
  asm("add a0, a0, %1" : "+r"(a0) : "r"(a0));
  long doubled = a0, seen;
  register long sp asm("sp");
  asm volatile("mv %0, sp" : "=r"(seen));
  return doubled != 40 || seen != sp;
}
