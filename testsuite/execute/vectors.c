/* GNU vectors: operators, conversions, subscripts and calls.  */
/* { dg-do run } */

#include "check.h"

typedef u8 bytes __attribute__((vector_size(4)));
typedef i16 shorts __attribute__((vector_size(8)));
typedef i32 ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
typedef double doubles __attribute__((vector_size(32)));

#define IS(vector, a, b, c, d) \
    ({ __auto_type v_ = (vector); v_[0] == (a) && v_[1] == (b) && v_[2] == (c) && v_[3] == (d); })

APART static doubles mix(bytes a, shorts b, ints c, doubles d)
{
    d += __builtin_convertvector(a, doubles) + __builtin_convertvector(b, doubles);
    return d + __builtin_convertvector(c, doubles);
}

int main(void)
{
    bytes b = { HIDE(250), 1, 2, 3 };
    shorts s = { HIDE(-32768), -1, 7 };
    ints i = { HIDE(1), -2, 3, -4 };
    floats f = { HIDE(0.5f), 1, 2, 4 };
    doubles d = { 0 };

    CHECK(IS(b + 10, 4, 11, 12, 13) && IS(~b, 5, 254, 253, 252) && IS(b >> 1, 125, 0, 1, 1));
    CHECK(IS(s >> 15, -1, -1, 0, 0) && IS(s / 2, -16384, 0, 3, 0));
    CHECK(IS(i * i, 1, 4, 9, 16) && IS(-i, -1, 2, -3, 4) && IS(i % 2, 1, 0, 1, 0));
    CHECK(IS(i < 0, 0, -1, 0, -1) && IS(b > 2, -1, 0, 0, -1) && IS(f >= 2, 0, 0, -1, -1));
    CHECK(IS(1 / f, 2, 1, 0.5, 0.25));
    CHECK(((ints)f)[1] == 0x3f800000 && (u32)b == 0x030201fa && IS((bytes)HIDE(0x04030201), 1, 2, 3, 4));
    CHECK(IS(mix(b, s, i, d), -32517, -2, 12, -1) && IS(d, 0, 0, 0, 0));

    CHECK(IS(i++, 1, -2, 3, -4) && IS(i, 2, -1, 4, -3));
    i[HIDE(2)] = 9;
    i = __builtin_shuffle(i, (ints){ 3, 2, 1, 4 });
    CHECK(IS(i, -3, 9, -1, 2) && (i + i)[HIDE(1)] == 18);
    return 0;
}
