/* { dg-do run } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fmd=results.md" } */
#define F __attribute__((noipa))

F long long energy(const int *x, int n)
{
    long long sum = 0;
    for (int i = 0; i < n; i++)
        sum += (long long)x[i] * x[i];
    return sum;
}

/* Nothing can put a number in the accumulator, or save it across a call.  */
F long long from(long long sum, const int *x, int n) { while (n--) sum += (long long)x[n] * x[n]; return sum; }
F long long across(const int *x, int n) { long long sum = 0; while (n--) sum += (long long)x[n] * (int)from(1, x, 0); return sum; }

F int by_hand(int a, int b)
{
    long long sum;
    asm("r.clear %0" : "=wa"(sum));
    asm("r.mac %0,%1,%2" : "+wa"(sum) : "r"(a), "r"(b));
    return sum >> 32;
}

int main(void)
{
    int x[] = {100000, -200000, 3};
    return energy(x, 3) != 50000000009 || from(1, x, 3) != 50000000010 || across(x, 3) != -99997 || by_hand(1 << 20, -5 << 12) != -5;
}

/* { dg-final { scan-assembler {(?s)energy:.*r\.mac.*from:} } } */
/* { dg-final { scan-assembler-not {(?s)from:.*r\.mac.*by_hand:} } } */
