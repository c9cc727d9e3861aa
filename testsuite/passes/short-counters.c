/* A 64-bit counter that stays small needs no carry. */
/* { dg-options "-O2 -march=rv32imac -mabi=ilp32" } */
void see(unsigned long long);

void up(void)
{
    for (unsigned long long i = 1; i <= 400; i++)
        see(i);
}

/* { dg-final { scan-assembler-not {\msltu\M} } } */
