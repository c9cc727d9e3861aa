/* Each relation, as a value and as a branch, on values listed in increasing order.  */
/* { dg-do run } */

#include "check.h"

#define RELATION(op) \
    do { \
        CHECK(HIDE(a op b) == (i op j)); \
        if (a op b) \
            CHECK(HIDE(i) op j); \
        else \
            CHECK(!(HIDE(i) op j)); \
    } while (0)

#define ORDERED(T, ...) \
    static void order_##T(void) \
    { \
        static volatile T values[] = {__VA_ARGS__}; \
        for (int i = 0; i < COUNT(values); i++) \
            for (int j = 0; j < COUNT(values); j++) { \
                T a = values[i], b = values[j]; \
                RELATION(<); RELATION(<=); RELATION(>); RELATION(>=); RELATION(==); RELATION(!=); \
                CHECK((a < b ? a : b) == values[i < j ? i : j]); \
            } \
    }

ORDERED(i8, -128, -1, 0, 127)
ORDERED(u16, 0, 1, 0x8000, 0xffff)
ORDERED(i32, -0x7fffffff - 1, -2049, -1, 0, 1, 0x7fffffff)
ORDERED(u32, 0, 1, 0x7fffffff, 0x80000000, 0xffffffff)
ORDERED(i64, -0x7fffffffffffffff - 1, -0x100000000, -0x80000001ll, -1, 0, 0x80000000, 0x100000000, 0x7fffffffffffffff)
ORDERED(u64, 0, 0xffffffff, 0x100000000, 0x180000000, 0x8000000000000000, -1)
ORDERED(float, -__builtin_inff(), -1, 0, 1e-45f, 3e38f)
ORDERED(double, -1e308, -5e-324, 0, 1, __builtin_inf())

int main(void)
{
    order_i8(), order_u16(), order_i32(), order_u32(), order_i64(), order_u64(), order_float(), order_double();
    int edge = HIDE(2047);
    CHECK(HIDE(edge <= 2047) && HIDE(edge < 2048) && !HIDE(edge > 2047) && HIDE(edge >= -2048));
    CHECK(HIDE(edge + 0u < -1u));
    CHECK(HIDE(-1) > 0u && HIDE(-1) < HIDE((u8)0) && HIDE(-1ll) < HIDE(0u) && HIDE(0xffffffffu) == -1);
    return 0;
}
