/* Frames around and far beyond the reach of a 12-bit offset, with stack arguments and raised alignment.  */
/* { dg-do run } */

#include "check.h"

APART static void mark(char *bytes, int size) { bytes[0] = 1, bytes[size / 2] = 2, bytes[size - 1] = 3; }

#define FRAME(SIZE) \
    APART static i64 frame_##SIZE(int depth, int b, int c, int d, int e, int f, int g, int h, int i, i64 j) \
    { \
        volatile double before = 0.5; \
        char bytes[SIZE]; \
        volatile i64 after = j; \
        mark(bytes, SIZE); \
        i64 below = depth ? frame_##SIZE(depth - 1, c, d, e, f, g, h, i, b, j + 1) : 0; \
        CHECK(bytes[0] == 1 && bytes[SIZE / 2] == 2 && bytes[SIZE - 1] == 3 && before == 0.5 && after == j); \
        return below + b + i + j; \
    }
FRAME(1960) FRAME(2032) FRAME(2048) FRAME(4090) FRAME(70000) FRAME(1100000)

#define TRY(SIZE) CHECK(frame_##SIZE(1, 1, 2, 3, 4, 5, 6, 7, 8, 1ll << 32) == (2ll << 32) + 13)

APART static int aligned(int size, int b, int c, int d, int e, int f, int g, int h, int on_stack)
{
    _Alignas(256) char fixed[5000];
    char varying[size];
    mark(fixed, sizeof fixed), mark(varying, size);
    CHECK(HIDE((unsigned long)fixed) % 256 == 0);
    return fixed[4999] + varying[size / 2] + on_stack;
}

struct block { int words[1500]; };
APART static int last_word(struct block block) { return block.words[1499]++; }

int main(void)
{
    TRY(1960), TRY(2032), TRY(2048), TRY(4090), TRY(70000), TRY(1100000);
    CHECK(aligned(3001, 0, 0, 0, 0, 0, 0, 0, 10) == 15);
    struct block block = {.words[1499] = 7};
    CHECK(last_word(block) == 7 && last_word(block) == 7);
    return 0;
}
