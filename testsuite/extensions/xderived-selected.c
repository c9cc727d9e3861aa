/* Plain C reaches an instruction of every shape, on both XLENs. */
/* { dg-do run } */
/* { dg-options "-O2 -fmd=xderived.md" } */

#define KEPT __attribute__((noipa))

KEPT int indexed(const short *table, long index) { return table[index]; }
KEPT int unscaled(const char *base, long offset) { return *(const short *)(base + offset); }
KEPT unsigned extracted(unsigned x) { return x >> 7 & 0x1fff; }
KEPT int clipped(int x) { return x > 31 ? 31 : x < -32 ? -32 : x; }
KEPT int chosen(int condition, int x, int y) { return condition ? x : y; }
KEPT int scaled(int x, int y) { return (long long)x * y >> 15; }
KEPT float distance(float x, float y) { return __builtin_fabsf(x - y); }

KEPT void mark(volatile int *flag, int x)
{
  if (x == -7)
    *flag = 1;
}

KEPT int *stored(int *p, int x)
{
  *p = x;
  return p + 3;
}

int main(void)
{
  static const short table[] = {1, -2, 3};
  int words[4] = {0}, flag = 0;

  mark(&flag, 7);
  if (flag)
    return 1;
  mark(&flag, -7);
  if (!flag || indexed(table, 1) != -2 || unscaled((const char *)table, 4) != 3 || extracted(0xfff81234) != 0x1024)
    return 2;
  if (clipped(100) != 31 || clipped(-100) != -32 || clipped(-5) != -5 || chosen(2, 3, 4) != 3 || chosen(0, 3, 4) != 4)
    return 3;
  if (scaled(-0x40000000, 0x4000) != -0x20000000 || distance(1, 3.5f) != 2.5f || stored(words, 9) != words + 3)
    return 4;
  /* The builtin reads and writes memory, so neither call may be merged with the other or with the loads. */
  return __builtin_riscv_bump(words, -4) != 9 || __builtin_riscv_bump(words, -4) != 5 || words[0] != 1;
}

/* { dg-final { scan-assembler {x\.lhx\s+\w+,\w+,\w+,1} } } */
/* { dg-final { scan-assembler {x\.lhx\s+\w+,\w+,\w+,0} } } */
/* { dg-final { scan-assembler {x\.extract\s+\w+,\w+,19,7} } } */
/* { dg-final { scan-assembler {x\.clip\s+\w+,\w+,5} } } */
/* { dg-final { scan-assembler {x\.beqi\s+\w+,-7} } } */
/* { dg-final { scan-assembler {x\.mvnez} } } */
/* { dg-final { scan-assembler {x\.swi\s+\w+,\(\w+\),3} } } */
/* { dg-final { scan-assembler {x\.mulq} } } */
/* { dg-final { scan-assembler {x\.fdist} { target hard_float } } } */
