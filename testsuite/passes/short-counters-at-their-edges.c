/* A 64-bit counter that stays small is kept in a word, and one that may not stays whole. */
/* { dg-do run } */
/* { dg-options "-O2 -march=rv32imac -mabi=ilp32" } */
typedef unsigned long long u64;
#define APART __attribute__((noipa))

static u64 seen;
APART void see(u64 value) { seen = seen * 3 + value; }
APART u64 taken(void) { u64 all = seen; seen = 0; return all; }

APART void up(void) { for (u64 i = 1; i <= 40; i++) see(i); }
APART void through_zero(void) { for (long long i = 9; i > -30; i -= 2) see(i); }

/* The last sum leaves the word, although the counter does not. */
APART long long to_the_edge(void)
{
    long long i = 0x7fffffe0;
    do
        see(i);
    while (++i <= 0x7fffffff);
    return i;
}

APART void past_the_sign(void) { for (u64 i = 0x7ffffff0; i < 0x80000010; i++) see(i); }
APART void unbounded(u64 start, u64 end) { for (u64 i = start; i < end; i++) see(i); }

APART u64 expected(volatile long long i, int step, int turns)
{
    for (; turns > 0; turns--, i += step)
        see(i);
    return taken();
}

static void check(long long first, int step, int turns)
{
    u64 got = taken();
    if (got != expected(first, step, turns))
        __builtin_abort();
}

int main(void)
{
    up(), check(1, 1, 40);
    through_zero(), check(9, -2, 20);
    if (to_the_edge() != 0x80000000)
        return 1;
    check(0x7fffffe0, 1, 32);
    past_the_sign(), check(0x7ffffff0, 1, 32);
    unbounded(0xfffffff0, 0x100000010), check(0xfffffff0, 1, 32);
    return 0;
}
