/* Structs of each class of the calling convention, with registers free, nearly gone, and gone.  */
/* { dg-do run } */

#include "check.h"

#define PASS(name, first, last, ...) \
    struct name __VA_ARGS__; \
    APART static struct name swap_##name(struct name x, struct name y) \
    { \
        x.last = y.last, y.first = 0; \
        return x; \
    } \
    APART static struct name late_##name(int a, int b, int c, int d, int e, int f, int g, float h, float i, float j, \
                                         float k, float l, float m, float n, struct name x, struct name y, int end) \
    { \
        CHECK(a + b + c + d + e + f + g == 28 && h + i + j + k + l + m + n == 28 && end == -1); \
        return swap_##name(x, y); \
    } \
    static void name(void) \
    { \
        struct name x = {.first = 1, .last = 2}, y = {.first = 3, .last = 4}; \
        struct name z = late_##name(1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 4, 5, 6, 7, x, y, -1); \
        CHECK(z.first == 1 && z.last == 4 && x.last == 2 && y.first == 3); \
        x = swap_##name(y, x); \
        CHECK(x.first == 3 && x.last == 2); \
    }

PASS(three_bytes, a[0], a[2], { char a[3]; })
PASS(seven_bytes, a[0], a[6], { char a[7]; })
PASS(two_words, a, b, { long a, b; })
PASS(three_ints, a, c, { int a, b, c; })
PASS(large, a[0], a[8], { i64 a[9]; })
PASS(two_floats, a[0], a[1], { float a[2]; })
PASS(float_double, a, inner.b, { float a; struct { double b; } inner; })
PASS(char_double, a, b, { char a; double b; })
PASS(float_bits, a, b, { float a; int b : 5; })
PASS(three_floats, a, c, { float a, b, c; })
PASS(with_union, a, b, { union { float a; int other; }; float b; })

int main(void)
{
    three_bytes(), seven_bytes(), two_words(), three_ints(), large();
    two_floats(), float_double(), char_double(), float_bits(), three_floats(), with_union();
    return 0;
}
