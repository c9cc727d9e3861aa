/* The outputs of an asm goto hold on every edge, and a label's number counts each "+" operand twice. */
/* { dg-do run } */

__attribute__((noinline)) int step(int v, int *out)
{
  short doubled;
  asm goto("add %1, %0, %0; addi %0, %0, 1; bltz %0, %l3; beqz %0, %l[zero]" : "+r"(v), "=&r"(doubled) : : : negative, zero);
  *out = doubled;
  return v;
negative:
  *out = -doubled;
  return v;
zero:
  return doubled;
}

int main(void)
{
  int out = 0;
  return step(4, &out) != 5 || out != 8 || step(-3, &out) != -2 || out != 6 || step(-1, &out) != -2 || out != 6;
}
