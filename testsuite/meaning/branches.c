/* No relocation fits r.bclear, so it may not cross a call that the linker shortens.  */
/* { dg-do run } */
/* { dg-options "-O2 -fmd=results.md" } */
#define F __attribute__((noipa))

static int calls;
F void call(void) { calls++; }
F void high_bit(unsigned long a) { if (a & 1 << 20) call(); call(); }
F void shifted(unsigned long a) { if (!(a >> 3 & 1)) call(); call(); }
F void equal(long a) { if (a == 12345) call(); call(); }
F void repeat(volatile int *p, unsigned long n) { do ++*p; while (--n); }

int main(void)
{
    high_bit(1 << 20), high_bit(~(1 << 20)), shifted(8), shifted(7), equal(12345), equal(12344), repeat(&calls, 5);
    return calls != 14;
}

/* { dg-final { scan-assembler-times {\tr\.bclear\t} 2 } } */
/* { dg-final { scan-assembler "r.beqi" } } */
/* { dg-final { scan-assembler "r.loop" } } */
