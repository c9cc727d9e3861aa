/* Each operator at each width: on variables, against a constant, and folded.  */
/* { dg-do run } */

#include "check.h"

#define SAME(T, a, op, b, result) \
    (CHECK((T)(HIDE((T)(a)) op HIDE((T)(b))) == (T)(result)), CHECK((T)(HIDE((T)(a)) op(T)(b)) == (T)(result)), \
     CHECK((T)((T)(a)op HIDE((T)(b))) == (T)(result)), CHECK((T)((T)(a)op(T)(b)) == (T)(result)))

static void narrow(void)
{
    SAME(i8, 100, +, 100, -56), SAME(i8, -128, -, 1, 127), SAME(i8, -7, *, 20, 116), SAME(i8, -128, /, -1, -128);
    SAME(u8, 200, +, 100, 44), SAME(u8, 1, -, 2, 255), SAME(u8, 200, /, 3, 66), SAME(u8, 200, %, 7, 4);
    SAME(i16, 30000, +, 30000, -5536), SAME(i16, -300, *, 300, -24464), SAME(i16, -30001, %, 10, -1);
    SAME(u16, 65535, +, 2, 1), SAME(u16, 300, *, 300, 24464), SAME(u16, 65535, /, 256, 255);
}

static void words(void)
{
    SAME(i32, 5, +, 2047, 2052), SAME(i32, 5, +, 2048, 2053), SAME(i32, 5, -, 2048, -2043),
        SAME(i32, 5, -, -2048, 2053);
    SAME(i32, -46340, *, 46340, -2147395600), SAME(i32, -7, /, 2, -3), SAME(i32, -7, %, 2, -1), SAME(i32, 7, %, -2, 1);
    SAME(i32, -1, &, -2049, -2049), SAME(i32, 0x0f0f, |, -4096, -241), SAME(i32, 0x1234, ^, -1, -0x1235);
    SAME(u32, 0x7fffffff, +, 1, 0x80000000), SAME(u32, 0, -, 1, 0xffffffff), SAME(u32, 0x10001, *, 0x10001, 0x20001);
    SAME(u32, 0xfffffff9, /, 2, 0x7ffffffc), SAME(u32, 0xffffffff, %, 0x80000001, 0x7ffffffe);
}

static void double_words(void)
{
    SAME(i64, 0xffffffff, +, 1, 0x100000000), SAME(i64, 0, -, 0x100000001, -0x100000001);
    SAME(i64, -3000000000, *, 3000000000, -9000000000000000000), SAME(i64, -10000000000, /, 3, -3333333333);
    SAME(u64, -1, *, -1, 1), SAME(u64, -1, /, 10, 1844674407370955161), SAME(u64, -1, %, 10, 5);
    SAME(u64, 0xff00ff00ff00ff00, &, 0x0ff00ff0ffffffff, 0x0f000f00ff00ff00),
        SAME(u64, 1, |, 1ull << 63, -1ull / 2 + 2);
}

int main(void)
{
    narrow(), words(), double_words();
    CHECK(-HIDE(5u) == 0xfffffffb && ~HIDE((u8)1) == -2 && !HIDE(1ll << 32) == 0 && -HIDE(1ll << 32) == -4294967296);
    u8 byte = HIDE(255);
    CHECK(byte++ == 255 && byte == 0 && --byte == 255 && (byte += 3) == 2 && (byte *= 1.75) == 3);
    return 0;
}
