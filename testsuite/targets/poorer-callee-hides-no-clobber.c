/* The function in the middle has no floating-point registers, and the one that it calls changes them. */
/* { dg-do run } */
/* { dg-options "-march=rv32imafc -mabi=ilp32 -O2" } */

__attribute__((noipa)) void scribble(void)
{
  __asm__ volatile(".irp r, fa0,fa1,fa2,fa3,fa4,fa5,fa6,fa7,ft0,ft1\n fmv.w.x \\r, zero\n .endr"
                   : : : "fa0", "fa1", "fa2", "fa3", "fa4", "fa5", "fa6", "fa7", "ft0", "ft1");
}
__attribute__((noinline, target("arch=rv32imac"))) static int middle(void) { scribble(); return 1; }
volatile float input = 3;

int main(void)
{
  float square = input * input;
  int one = middle();
  return square + one + input != 13;
}
