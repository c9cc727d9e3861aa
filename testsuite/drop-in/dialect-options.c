/* { dg-do run } */
/* { dg-additional-options "-funsigned-bitfields -flax-vector-conversions -fno-asm -fpack-struct=2" } */
/* { dg-additional-options "-ftrivial-auto-var-init=pattern -w" } */

typedef int plain;
typedef signed int spelled;
typedef spelled again;
struct bits { int a : 2; plain b : 2; signed c : 2; again d : 2; } bits = {-1, -1, -1, -1};
typedef int words __attribute__((vector_size(8)));
typedef short halves __attribute__((vector_size(8)));
_Static_assert(sizeof(struct { char first; long second; }) == 2 + sizeof(long), "");

int main(void)
{
  int asm = 1, typeof = 2;
  volatile unsigned unset;
  struct { int given, rest; } partly = {1};
  halves parts = (words){0x20001, 0};
  return bits.a != 3 || bits.b != 3 || bits.c != -1 || bits.d != -1 || parts[asm] != typeof || unset != 0xfefefefe || partly.rest;
}
