/* { dg-do run } */
/* { dg-options "-O2" } */
#define APART __attribute__((noipa))
APART unsigned long scaled(unsigned long x, unsigned long y) { return x + (-y << 3); }
APART unsigned long complement(unsigned long x) { return -(x + 1); }
APART int is_not_zero(unsigned long x) { return x - 1 < x; }
APART int is_zero(unsigned long x) { return x <= x - 1; }

int main(void)
{
    return scaled(100, 2) != 84 || complement(0) != ~0ul || complement(~0ul) || is_not_zero(0) || !is_not_zero(~0ul)
           || !is_zero(0) || is_zero(1);
}

/* { dg-final { scan-assembler-not {\m(neg|sltu)\M} } } */
