/* Division, remainder and multiplication by a constant agree with the same by a variable.  */
/* { dg-do run } */

#include "check.h"

static const u64 samples[] = {0, 1, 2, 6, 7, 99, 100, 641, 0x7fff, 0x7ffffffe, 0x7fffffff, 0x80000000, 0x80000001,
                              0xfffffff9, 0xffffffff, 0x100000000, 0x123456789abcdef, -1ull / 2,
                              -1ull / 2 + 1, -100, -7, -1};

#define BY(T, c) CHECK(x / (T)(c) == x / HIDE((T)(c)) && x % (T)(c) == x % HIDE((T)(c)))
#define DIVIDE(T) \
    APART static void divide_##T(T x) \
    { \
        BY(T, 1), BY(T, 2), BY(T, 3), BY(T, 6), BY(T, 7), BY(T, 10), BY(T, 14), BY(T, 641), BY(T, 4096), BY(T, 1000000007); \
        BY(T, -2), BY(T, -7), BY(T, -4096), BY(T, 0x7fffffff), BY(T, 0x80000000), BY(T, 0x500000003); \
    }
DIVIDE(i32) DIVIDE(u32) DIVIDE(i64) DIVIDE(u64)

#define TIMES(c) CHECK(x * (c) == x * HIDE(c) && (u32)x * (u32)(c) == (u32)x * HIDE((u32)(c)))
APART static void multiply(u64 x)
{
    TIMES(0), TIMES(-1), TIMES(3), TIMES(7), TIMES(10), TIMES(24), TIMES(45), TIMES(-8), TIMES(-15), TIMES(0x100000001);
}

int main(void)
{
    for (int i = 0; i < COUNT(samples); i++)
        divide_i32(samples[i]), divide_u32(samples[i]), divide_i64(samples[i]), divide_u64(samples[i]),
            multiply(samples[i]);
    return 0;
}
