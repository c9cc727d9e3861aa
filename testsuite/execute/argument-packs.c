/* __builtin_va_arg_pack, and inline wrappers that call the function of their own name.  */
/* { dg-do run } */

#include "check.h"

struct big { long words[5]; };

APART static long sum(const char *kinds, ...)
{
    __builtin_va_list list;
    __builtin_va_start(list, kinds);
    long total = 0;
    for (; *kinds; kinds++)
        total += *kinds == 'i'   ? __builtin_va_arg(list, int)
                 : *kinds == 'd' ? (long)__builtin_va_arg(list, double)
                                 : __builtin_va_arg(list, struct big).words[4];
    __builtin_va_end(list);
    return total;
}

#define WRAPPER extern inline __attribute__((always_inline, gnu_inline))

static inline __attribute__((always_inline)) long twice(const char *kinds, ...)
{
    if (__builtin_va_arg_pack_len() == 0)
        goto none;
    return sum(kinds, __builtin_va_arg_pack()) + sum(kinds, __builtin_va_arg_pack());
none:
    return -1;
}

static inline __attribute__((always_inline)) long with_ten(const char *kinds, ...)
{
    return sum(kinds, 10, __builtin_va_arg_pack());
}

int real_atoi(const char *) __asm__("atoi");
WRAPPER int atoi(const char *text) { return real_atoi(text); }

int main(void)
{
    struct big big = { .words[4] = 100 };
    int calls = 0;
    CHECK(twice("") == -1);
    CHECK(twice("idb", ++calls, 2.0f, big) == 206 && calls == 1);
    CHECK(with_ten("ii", (int)twice("i", 3)) == 16);
    CHECK(atoi(HIDE(&"42"[0])) == 42);
    return 0;
}
