/* A value of two words takes consecutive registers, which "R" starts at an even one, and may also be a constant. */
/* { dg-do run } */
/* { dg-options "-march=rv32imafdc -mabi=ilp32d" } */

static volatile long long seed = 0x100000002;

int main(void)
{
  long long a = seed, b, c; double d; int number; const long long *constant;
  asm("li %1, %N0; addi %0, %0, 1" : "+R"(a), "=&r"(number));
  asm("" : "=r"(b) : "0"(a + seed));
  asm("" : "=r"(d) : "0"(0x3ff8000000000000));
  asm("fneg.d %0, %1" : "=f"(c) : "f"(b));
  asm("la %0, 1f\n.pushsection .rodata\n.balign 8\n1: .quad %1\n.popsection" : "=r"(constant) : "n"(-0x123456789));
  register long long pinned asm("a4") = seed;
  asm("addi a5, a5, 4" : "+r"(pinned));
  return number % 2 || a != 0x100000003 || b != 0x200000005 || d != 1.5 || c != (long long)0x8000000200000005
    || *constant != -0x123456789 || pinned != 0x500000002;
}
