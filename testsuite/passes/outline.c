/* { dg-do run } */
/* { dg-options "-Oz -g -save-temps" } */
__attribute__((noipa)) long note(long a, long b, long c, long d) { return a + b + c + d; }

#define MIX(x) ((((x) ^ 1234) * 9 + 777) >> 3 ^ 555)
#define LEAF(n) __attribute__((noipa)) long leaf##n(long x) { return MIX(x) + n; }
#define CALLER(n) __attribute__((noipa)) long caller##n(long x) { return note(x, 1000, 2000, 300000) * n; }
LEAF(1) LEAF(2) LEAF(3) LEAF(4)
CALLER(2) CALLER(3) CALLER(4)

int main(void)
{
    if (leaf1(5) + leaf2(5) + leaf3(5) + leaf4(5) != 4 * MIX(5) + 10)
        return 1;
    return caller2(1) + caller3(1) + caller4(1) != 9 * 303001;
}
/* { dg-final { scan-assembler-times {call\s+t0,outlined} 4 } } */
/* { dg-final { scan-assembler-times {call\s+outlined} 3 } } */
/* { dg-final { scan-assembler-times {tail\s+note} 1 } } */
