/* Each load of `at` is forwarded round the loop, and the copies of the count must become one. Counters that only
   start alike stay apart. */
/* { dg-do run } */
/* { dg-options "-O2 -fno-unroll-loops -fdump-rtl-sink" } */
static short bytes[64];
__attribute__((noipa)) void start(int *at) { *at = 1; }

__attribute__((noipa)) int fill(int count)
{
    int at;
    start(&at);
    bytes[at++] = 9;
    for (int i = 0; i < count; i++) {
        if (i % 3 == 0)
            bytes[at++] = 1;
        if (i % 4 == 0)
            bytes[at++] = 2;
        if (i % 5 == 0)
            bytes[at++] = 3;
        if (i % 6 == 0)
            bytes[at++] = 4;
        if (i % 7 == 0)
            bytes[at++] = 5;
    }
    return at;
}

__attribute__((noipa)) int swapped(int count, int other)
{
    int first = 0, second = 0, third = 0;
    for (int i = 0; i < count; i++)
        first = second, second = third, third = other;
    return first * 100 + second * 10 + third;
}

int main(void) { return fill(11) != 16 || bytes[7] != 1 || swapped(1, 7) != 7 || swapped(2, 7) != 77; }

/* { dg-final { scan-rtl-dump-not {\(block \d+ \((\(reg:\w+ \d+\) ?){6}} sink } } */
