/* A register operand may be a real in an integer register, a small structure or a bit-field. */
/* { dg-do run } */

struct __attribute__((aligned(4))) pair { short low, high; };
struct flags { unsigned before : 3, field : 5, after : 4; };

int main(void)
{
  float real = 1.0f; unsigned bits;
  struct pair pair = { 1, 2 };
  struct flags flags = { 7, 30, 9 };
  asm("mv %0, %1" : "=r"(bits) : "r"(real));
  asm("lui %0, 0x40000" : "=r"(real));
  asm("addi %0, %0, 4" : "+r"(pair));
  asm("addi %[field], %[before], 3" : [field] "=r"(flags.field) : [before] "r"((unsigned)flags.field));
  return bits != 0x3f800000 || real != 2.0f || pair.low != 5 || pair.high != 2
    || flags.before != 7 || flags.field != 1 || flags.after != 9;
}
