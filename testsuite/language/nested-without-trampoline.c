/* A nested function that is only called, or that shares nothing, leaves the stack unexecutable. */
void sort(int (*)(int));
int outer(int a)
{
  int called(int x) { return a + x; }
  int alone(int x) { return -x; }
  sort(alone);
  return called(1);
}
/* { dg-final { scan-assembler-not {rcc_trampoline|GNU-stack,"x"} } } */
