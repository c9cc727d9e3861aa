/* Many arguments, permuted arguments, indirect calls, recursion and tail calls.  */
/* { dg-do run } */

#include "check.h"

APART static i64 digits(i8 a, u8 b, i16 c, u16 d, i32 e, u32 f, long g, i64 h, i8 i, i64 j, u16 k)
{
    return (((((((((a * 10ll + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * 10 + h) * 10
        + i) * 10 + j) * 10 + k;
}

APART static i64 reversed(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k)
{
    return digits(k, j, i, h, g, f, e, d, c, b, a);
}

APART static double spill_floats(double a, float b, double c, float d, double e, float f, double g, float h, double i,
                                 float j, int count)
{
    return count ? spill_floats(b, c, d, e, f, g, h, i, j, a, count - 1) : a * 1000 + h * 100 + i * 10 + j;
}

static int is_odd(unsigned);
static int is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
static int is_odd(unsigned n) { return n != 0 && is_even(n - 1); }
static int ackermann(int m, int n) { return !m ? n + 1 : ackermann(m - 1, n ? ackermann(m, n - 1) : 1); }
static u32 gcd(u32 a, u32 b) { return b ? gcd(b, a % b) : a; }

/* Its local is still in use, so the last call cannot reuse the frame.  */
APART static int chain(const int *previous, int depth)
{
    int here = *previous + depth;
    return depth ? chain(&here, depth - 1) : here;
}

APART static int (*choose(int odd))(unsigned) { return odd ? is_odd : is_even; }

int main(void)
{
    CHECK(digits(-1, 2, -3, 4, -5, 6, -7, 8, -9, 1, 2) == -8264462888);
    CHECK(reversed(1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1) == 10987654321);
    CHECK(spill_floats(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 3) == 3012);
    CHECK(choose(1)(101) && !(*choose(0))(101) && ackermann(HIDE(2), 3) == 9 && gcd(HIDE(1071), 462) == 21);
    CHECK(chain(&(int){5}, 10) == 60);
    return 0;
}
