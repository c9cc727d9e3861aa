/* Values that are live across a rare call are spilled there, and take no callee-saved register. */
/* { dg-options "-O2" } */
void complain(void);

long mix(long a, long b, long c)
{
    if (__builtin_expect(a == 0, 0))
        complain();
    return a * b + c;
}
/* { dg-final { scan-assembler-not {\ms[0-9]+\M} } } */
