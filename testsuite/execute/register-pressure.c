/* More live values than registers, across loops and calls, against the same work on arrays.  */
/* { dg-do run } */

#include "check.h"

#define EIGHT(F, p, q) \
    F(p##0, p##1) F(p##1, p##2) F(p##2, p##3) F(p##3, p##4) F(p##4, p##5) F(p##5, p##6) F(p##6, p##7) F(p##7, q##0)
/* Applies F to each of forty octal numbers and the one after it.  */
#define FORTY(F) EIGHT(F, 00, 01) EIGHT(F, 01, 02) EIGHT(F, 02, 03) EIGHT(F, 03, 04) EIGHT(F, 04, 00)

APART static void disturb(void) { CHECK(HIDE(1.5) * HIDE(2) == 3); }

#define LOAD(n, next) __auto_type v##n = values[n];
#define MIX(n, next) v##n = v##n * 2 + v##next;
#define STORE(n, next) values[n] = v##n;

#define PRESSURE(T) \
    APART static void mix_##T(T *values, int turns) \
    { \
        FORTY(LOAD) \
        for (int turn = 0; turn < turns; turn++) { \
            FORTY(MIX) \
            if (turn & 1) \
                disturb(); \
        } \
        FORTY(STORE) \
    } \
    static void check_##T(int turns) \
    { \
        T values[40]; \
        volatile T expected[40]; \
        for (int i = 0; i < 40; i++) \
            expected[i] = values[i] = i * i + 1; \
        mix_##T(values, turns); \
        for (int i = 0; i < 40 * turns; i++) \
            expected[i % 40] = expected[i % 40] * 2 + expected[(i + 1) % 40]; \
        for (int i = 0; i < 40; i++) \
            CHECK(values[i] == expected[i]); \
    }

PRESSURE(u8) PRESSURE(u32) PRESSURE(u64) PRESSURE(float) PRESSURE(double)

int main(void)
{
    check_u8(5), check_u32(30), check_u64(50), check_float(4), check_double(9);
    return 0;
}
