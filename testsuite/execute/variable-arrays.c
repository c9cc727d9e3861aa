/* Variable-length arrays and alloca: sizes, lifetimes, alignment, and calls made over them.  */
/* { dg-do run } */

#include "check.h"

APART static void fill(void *memory, int size, int value)
{
    for (int i = 0; i < size; i++)
        ((u8 *)memory)[i] = value;
}

APART static int trace(int rows, int columns, int matrix[rows][columns])
{
    int sum = 0;
    for (int (*row)[columns] = matrix; row < matrix + rows; row++)
        sum += (*row)[row - matrix];
    return sum;
}

APART static int tenth(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) { return i * 10 + j; }

APART static int recurse(int depth)
{
    u8 mine[depth * 3 + 1];
    fill(mine, sizeof mine, depth);
    int below = depth ? recurse(depth - 1) : 0;
    CHECK(tenth(0, 0, 0, 0, 0, 0, 0, 0, 4, 2) == 42 && mine[0] == depth);
    return below + mine[depth * 3];
}

int main(void)
{
    int n = HIDE(3);
    typedef int row[n + 2];
    n = 4;
    row matrix[n++];
    CHECK(sizeof(row) == 20 && sizeof matrix == 80 && n == 5);
    for (int i = 0; i < 20; i++)
        matrix[i / 5][i % 5] = i;
    CHECK(trace(4, 5, matrix) == 36 && recurse(6) == 21);

    /* Without being freed at each turn, these would take a gigabyte of stack.  */
    for (int turn = 0; turn < 10000; turn++) {
        char large[n * 20000];
        fill(large, 1, turn);
        if (turn & 1)
            continue;
        fill(large + sizeof large - 1, 1, turn);
    }

    u8 *blocks[4];
    for (int i = 0; i < 4; i++)
        fill(blocks[i] = __builtin_alloca(n + i), n + i, i);
    for (int i = 0; i < 4; i++)
        CHECK(blocks[i][0] == i && blocks[i][n + i - 1] == i && HIDE((unsigned long)blocks[i]) % 16 == 0);
    return 0;
}
