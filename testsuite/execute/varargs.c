/* Variable arguments of every class, from registers and the stack.  */
/* { dg-do run } */

#include "check.h"

#include <stdarg.h>

struct pair { float a; int b; };
struct big { long a[5]; };

int snprintf(char *, __SIZE_TYPE__, const char *, ...);

/* Reads one argument for each letter; they must count up from 1.  */
APART static void read_list(const char *kinds, va_list list)
{
    for (int next = 1; *kinds; kinds++, next++)
        switch (*kinds) {
        case 'i': CHECK(va_arg(list, int) == next); break;
        case 'l': CHECK(va_arg(list, i64) == (i64)next << 32); break;
        case 'd': CHECK(va_arg(list, double) == next); break;
        case 'q': CHECK(va_arg(list, long double) == next); break;
        case 'p': CHECK(va_arg(list, struct pair).b == next); break;
        case 'b': CHECK(va_arg(list, struct big).a[4] == next); break;
        }
}

APART static void read_twice(const char *kinds, ...)
{
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    read_list(kinds, list);
    read_list(kinds, copy);
    va_end(copy);
    va_end(list);
}

APART static double after_many(int a, int b, int c, int d, int e, int f, int g, int h, double x, int last, ...)
{
    va_list list;
    va_start(list, last);
    x += va_arg(list, double);
    x += va_arg(list, int);
    va_end(list);
    return x + a + h + last;
}

int main(void)
{
    read_twice("iiiiiiiiii", (char)1, (short)2, 3, 4, 5, 6, 7, 8, 9, 10);
    read_twice("lilililil", 1ll << 32, 2, 3ll << 32, 4, 5ll << 32, 6, 7ll << 32, 8, 9ll << 32);
    read_twice("ddidddddid", 1.0f, 2.0, 3, 4.0, 5.0, 6.0, 7.0, 8.0, 9, 10.0);
    read_twice("qiiqiqq", 1.0L, 2, 3, 4.0L, 5, 6.0L, 7.0L);
    read_twice("pbiiipbp", (struct pair){0, 1}, (struct big){.a[4] = 2}, 3, 4, 5, (struct pair){0, 6},
               (struct big){.a[4] = 7}, (struct pair){0, 8});
    CHECK(after_many(1, 0, 0, 0, 0, 0, 0, 2, 0.5, 4, 0.25, 8) == 15.75);
    char text[32];
    snprintf(text, sizeof text, "%d %.2f %lld %s", HIDE(-1), 2.5, 1ll << 40, "x");
    CHECK(__builtin_strcmp(text, "-1 2.50 1099511627776 x") == 0);
    return 0;
}
