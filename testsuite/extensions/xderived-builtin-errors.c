/* { dg-do compile } */
/* { dg-options "-fmd=xderived.md" } */

int f(int *p, int n)
{
  __builtin_riscv_bump(p, 16); /* { dg-error "argument 2 of '__builtin_riscv_bump' must be a constant from -16 to 15" } */
  return __builtin_riscv_bump(p, n); /* { dg-error "must be a constant" } */
}
