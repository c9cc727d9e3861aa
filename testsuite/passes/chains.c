/* A chain of tests of one value becomes a mask or a table, and the first test that holds still wins. */
/* { dg-do run } */
/* { dg-options "-O2 -fdump-rtl-chains" } */
#define APART __attribute__((noipa))
static volatile int seen;
APART void see(int what) { seen = what; }

APART const char *skip(const char *p)
{
    while (*p == ' ' || *p == '\t' || *p == '\r' || *p == '\v')
        p++;
    return p;
}

#define CHAIN(c)                                                                                                               \
    if (c == 3) see(1);                                                                                                        \
    else if (c == -2) seen = 2;                                                                                                \
    else if (c >= 5 && c <= 7) see(c - 5);                                                                                     \
    else if (c == 9) seen += 4;                                                                                                \
    else if (c == 12) seen -= 5;                                                                                               \
    else if (c == 0) seen ^= 6;                                                                                                \
    else if (c == 14) seen |= 7;                                                                                               \
    else if (c == 16) seen &= 8;                                                                                               \
    else if (c >= 11 && c <= 13) seen = 9;                                                                                     \
    else if (c == 0x7fffffff) seen = 10;                                                                                       \
    else seen = 11
APART int chained(int c) { seen = 100; CHAIN(c); return seen; }
APART int stepwise(volatile int c) { seen = 100; CHAIN(c); return seen; }

int main(void)
{
    for (int c = -40; c < 80; c++) {
        char text[] = {c, 'x'};
        if (chained(c) != stepwise(c) || skip(text) - text != (c == 32 || c == 9 || c == 11 || c == 13))
            return 1;
    }
    return chained(0x7fffffff) != 10 || chained(-0x7fffffff - 1) != 11;
}

/* { dg-final { scan-rtl-dump-times {\(switch } 2 chains } } */
/* { dg-final { scan-assembler {\ssrlw?\s} } } */
