/* A function is copied for the function that it is handed, unless it is marked noclone.  */
/* { dg-do compile } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2 -fno-pie" } */

#define SORT(name, ...)                                                                   \
    __attribute__((noinline, __VA_ARGS__)) static void name(int *a, int n, int less(int, int)) \
    {                                                                                     \
        for (int i = 1; i < n; i++)                                                       \
            for (int j = i, t; j > 0 && less(a[j], a[j - 1]); j--)                        \
                t = a[j], a[j] = a[j - 1], a[j - 1] = t;                                  \
    }
SORT(sort, unused)
SORT(whole, noclone)

static int rising(int a, int b) { return a < b; }
static int falling(int a, int b) { return a > b; }

void both(int *a, int *b, int n)
{
    sort(a, n, rising);
    sort(b, n, falling);
    whole(a, n, rising);
    whole(b, n, falling);
}

/* { dg-final { scan-assembler-times {sort\.specialized\.\d+:} 2 } } */
/* { dg-final { scan-assembler-times {\tjalr\t} 1 } } */
