/* Without Zbb, code for speed counts zeros by a table, for every length of run. */
/* { dg-do run } */
/* { dg-options "-O2" } */
#define APART __attribute__((noipa))
APART int leading(unsigned x) { return __builtin_clzg(x, 32); }
APART int trailing(unsigned x) { return __builtin_ctzg(x, 32); }
APART int leading_long(unsigned long long x) { return __builtin_clzg(x, 64); }
APART int trailing_long(unsigned long long x) { return __builtin_ctzg(x, 64); }
APART int signs(int x) { return __builtin_clrsb(x); }

int main(void)
{
    for (int bit = 0; bit < 64; bit++) {
        unsigned long long one = 1ull << bit, noise = 0x9e3779b97f4a7c15;
        if (leading_long(one | noise & (one - 1)) != 63 - bit || trailing_long(one | noise & -one) != bit)
            return 1;
        if (bit < 32 && (leading(one | noise & (one - 1)) != 31 - bit || trailing(one | noise & -one) != bit))
            return 2;
    }
    return leading(0) != 32 || trailing(0) != 32 || leading_long(0) != 64 || trailing_long(0) != 64 || signs(-1) != 31;
}

/* { dg-final { scan-assembler-not {__c[lt]z|,1365\M} } } */
