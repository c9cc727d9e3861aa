/* _Atomic objects, and the __atomic and __sync builtins, in one thread.  */
/* { dg-do run } */

#include "check.h"

/* The neighbours show whether a narrow operation spills over.  */
#define TEST(name, T) \
    static void name(void) \
    { \
        static T cells[5] = { 1, -1, 100, -1, 1 }; \
        T *p = &cells[HIDE(2)], expected = 5; \
        CHECK(__atomic_fetch_add(p, 20, __ATOMIC_RELAXED) == 100); \
        CHECK(__atomic_sub_fetch(p, 121, __ATOMIC_ACQ_REL) == (T)-1); \
        CHECK(__atomic_and_fetch(p, -4, HIDE(__ATOMIC_SEQ_CST)) == (T)-4); \
        CHECK(__atomic_fetch_nand(p, 12, __ATOMIC_ACQUIRE) == (T)-4 && *p == (T)~12); \
        CHECK(!__atomic_compare_exchange_n(p, &expected, 7, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)); \
        CHECK(expected == (T)~12); \
        CHECK(__atomic_compare_exchange_n(p, &expected, 7, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)); \
        CHECK(__atomic_exchange_n(p, -9, __ATOMIC_RELEASE) == 7); \
        CHECK(__sync_val_compare_and_swap(p, -9, 6) == (T)-9 && !__sync_bool_compare_and_swap(p, 5, 0)); \
        CHECK(__sync_xor_and_fetch(p, 3) == 5 && __sync_fetch_and_or(p, 8) == 5); \
        __atomic_store_n(p, -2, __ATOMIC_RELEASE); \
        __atomic_thread_fence(__ATOMIC_SEQ_CST); \
        CHECK(__atomic_load_n(p, __ATOMIC_ACQUIRE) == (T)-2); \
        CHECK(cells[0] == 1 && cells[1] == (T)-1 && cells[3] == (T)-1 && cells[4] == 1); \
        static _Atomic T object = 3; \
        CHECK(object++ == 3 && (object *= 5) == 20 && (object -= 21) == (T)-1 && ++object == 0); \
        CHECK((object += 2.5) == 2 && (object <<= 2) == 8 && (object |= 1) == 9); \
    }

TEST(signed_bytes, i8)
TEST(unsigned_bytes, u8)
TEST(shorts, i16)
TEST(unsigned_ints, u32)
TEST(longs, long)

struct pair { short a, b; };

int main(void)
{
    signed_bytes(), unsigned_bytes(), shorts(), unsigned_ints(), longs();

    static _Atomic float real = 1.5f;
    CHECK((real += 2) == 3.5f && real-- == 3.5f && real == 2.5f);

    static _Atomic _Bool flag;
    CHECK((flag += 2) == 1 && flag++ == 1 && flag == 1);

    static int array[4], *_Atomic pointer = array;
    CHECK((pointer += 3) == &array[3] && --pointer == &array[2]);

    static _Atomic struct pair shared;
    shared = (struct pair){ 1, -2 };
    struct pair copy = shared;
    CHECK(copy.a == 1 && copy.b == -2);

    /* Atomic arithmetic wraps.  */
    static _Atomic int greatest = __INT_MAX__;
    CHECK(++greatest < 0);
    return 0;
}
