/* { dg-do run } */
#define F __attribute__((noipa))
volatile int turns;
int marks[20];

/* These start beyond their bounds, and so make one turn.  */
F long beyond(long k, int *p) { long i = k + 9; do p[i] = 1; while (i++ <= k + 4); return i; }
F void breaks(int k) { for (int i = k + 9;; i++) { turns += 2; if (i >= k + 4) break; turns--; } }

/* These counters step over their bounds, and wrap.  */
F void below_zero(void) { for (unsigned i = 7; i > 0; i -= 3) if (++turns == 9) break; }
F void odd(void) { for (unsigned i = 0; i != 7; i += 2) if (++turns == 9) break; }
F void quarters(void) { for (unsigned i = 1; i != 0x80000000; i += 0x40000000) if (++turns == 9) break; }
F void over_the_top(void) { for (unsigned i = 0; i < 0xf0000000; i += 0x60000000) if (++turns == 9) break; }
F void twice_round(void) { for (unsigned i = 0; i < 0xe0000000; i += 0x60000000) turns++; }

static int takes(int expected)
{
    int counted = turns;
    turns = 0;
    return counted == expected;
}

int main(void)
{
    return !(beyond(3, marks) == 13 && marks[12] && !marks[13] && (breaks(3), takes(2)) && (below_zero(), takes(9)) && (odd(), takes(9))
             && (quarters(), takes(9)) && (over_the_top(), takes(9)) && (twice_round(), takes(5)));
}
