/* Dense, sparse, wide and nested switches, against chains of conditions.  */
/* { dg-do run } */

#include "check.h"

APART static int dense(int x)
{
    int sum = 0;
    switch (x) {
    case -2: sum += 1;
    case -1: sum += 2; break;
    default: sum += 4;
    case 1: sum += 8; break;
    case 2: case 3: return 16;
    case 5: sum += 32;
    case 6:;
    }
    return sum;
}

APART static int sparse(u32 x)
{
    switch (x) {
    case 0: return 1;
    case 10 ... 20: return 2;
    case 1000: case 1001: case 1002: case 1004: return 3;
    case 0x7fffffff: return 4;
    case 0x80000000: return 5;
    case 0xffffffff: return 6;
    }
    return 0;
}

APART static int wide(i64 x)
{
    switch (x) {
    case 0: return 9; case 1: return 4; case 2: return 7; case 3: return 1; case 4: return 8; case 5: return 2;
    case 0x100000001: return 5;
    case -0x7fffffffffffffff - 1: return 6;
    default: return 0;
    }
}

APART static int unrolled_sum(const u8 *p, int count)
{
    int sum = 0, turns = (count + 2) / 3;
    switch (count % 3) {
    case 0: do { sum += *p++;
    case 2:      sum += *p++;
    case 1:      sum += *p++;
            } while (--turns);
    }
    return sum;
}

int main(void)
{
    static const u32 centres[] = {0, 15, 1000, 0x80000000};
    for (int i = 0; i < COUNT(centres); i++)
        for (u32 x = centres[i] - 8; x != centres[i] + 8; x++) {
            int n = x;
            int from_two = n == 2 || n == 3 ? 16 : n == 5 ? 32 : n == 6 ? 0 : 12;
            CHECK(dense(n) == (n == -2 ? 3 : n == -1 ? 2 : n == 1 ? 8 : from_two));
            CHECK(sparse(x) == (x == 0) + 2 * (x - 10 <= 10) + 3 * (x - 1000 <= 4 && x != 1003) + 4 * (x == 0x7fffffff)
                                   + 5 * (x == 0x80000000) + 6 * (n == -1));
        }
    CHECK(wide(2) == 7 && wide(0x100000002) == 0 && wide(0x100000001) == 5 && wide(-1) == 0 && wide(1ull << 63) == 6);
    for (int count = 1; count <= 7; count++)
        CHECK(unrolled_sum((u8[]){1, 2, 3, 4, 5, 6, 7}, count) == count * (count + 1) / 2);
    return 0;
}
