/* { dg-do run } */
/* { dg-options "-O2 -fwrapv -fmd=results.md" } */

__attribute__((noipa)) void step(int *x) { int a = x[0], b = x[1]; x[0] = (a - b) >> 1; x[1] = (b + a) >> 1; }

int main(void)
{
    int x[] = {30, 10}, difference;
    step(x);
    return x[0] != 10 || x[1] != 20 || __builtin_riscv_butterfly(x[0], x[1], &difference) != 15 || difference != -5;
}

/* { dg-final { scan-assembler-times {\tr\.butterfly\t} 2 } } */
