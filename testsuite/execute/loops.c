/* Loops of every shape and short trip count, against closed forms.  */
/* { dg-do run } */

#include "check.h"

static int squares[40], grid[6][7];

APART static void counted(int n)
{
    int i, sum = 0;
    for (i = 0; i < n; i++)
        squares[i] = i * i;
    CHECK(i == n);
    for (int *p = squares + n; p != squares;)
        sum += *--p;
    CHECK(sum == (n - 1) * n * (2 * n - 1) / 6);
    for (i = n, sum = 0; i > 0; i -= 3)
        sum++;
    CHECK(sum == (n + 2) / 3 && i == n - 3 * sum);
    for (i = 1; i < n; i++)
        squares[i] = squares[i - 1] + 2;
    CHECK(n == 0 || squares[n - 1] == 2 * (n - 1));
}

APART static int wrapping(u8 from, u8 to, u32 start)
{
    int turns = 0;
    for (u8 i = from; i != to; i++)
        turns++;
    for (u32 i = start; i != 3; i++)
        turns += 100 * squares[i & 1];
    return turns;
}

APART static int rotate(int turns)
{
    int a = 1, b = 2, c = 3, before = 0;
    while (turns--)
        before = a, a = b, b = c, c = before;
    return before * 1000 + a * 100 + b * 10 + c;
}

/* Neither the load nor the division may run when the loop does not reach them.  */
APART static int guarded(const int *p, int divisor, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        if (p)
            sum += *p / divisor;
    return sum;
}

APART static int nested(int rows, int limit)
{
    int sum = 0;
    for (int j = 0; j < 7; j++)
        for (int i = 0; i < rows; i++)
            grid[i][j] = i * 7 + j;
    for (int i = 0; i < rows; i++)
        for (int j = 0;; j++) {
            if (j == 7) break;
            if (grid[i][j] & 1) continue;
            if (grid[i][j] > limit) return -sum;
            sum += grid[i][j];
        }
    return sum;
}

int main(void)
{
    for (int n = 0; n < 20; n++)
        counted(n);
    CHECK(wrapping(250, 4, -3) == 610 && rotate(0) == 123 && rotate(1) == 1231 && rotate(5) == 2312);
    CHECK(guarded(0, 0, 5) == 0 && guarded(&(int){9}, 0, 0) == 0 && guarded(&(int){9}, 2, 3) == 12);
    CHECK(nested(6, 99) == 420 && nested(6, 10) == -30 && nested(0, 0) == 0);
    return 0;
}
