/* Library calls that are expanded in line, or replaced by simpler ones.  */
/* { dg-do run } */
/* { dg-output "^one\ntwo%\nthree\n4%d five\n$" } */

#include "check.h"

double floor(double);

static const struct { char bytes[12]; } source = { "abcdefghijk" };

APART static double rounded(float x) { return floor(x); }
APART static int is_below(double x) { return __builtin_fabs(x) < 0 || x > __builtin_inf(); }
APART static int is_at_bounds(double x) { return (__builtin_fabs(x) <= 0) + 2 * (x >= __builtin_inf()) + 4 * !(__builtin_fabs(x) >= 0); }
APART static int is_two(void) { return (char *)rounded == (char *)2; }

int main(void)
{
    printf("one\n");
    printf("%s", "two%\n");
    printf("%s\n", HIDE(&"three"[0]));
    printf("");
    printf("%c", '4');
    printf("%s", "%d");
    printf(" ");
    CHECK(printf("five\n") == 5);

    char buffer[12];
    u32 word;
    CHECK(__builtin_memcpy(&word, HIDE(source.bytes + 1), 4) == &word && word == 0x65646362);
    CHECK(__builtin_strcpy(buffer, "12345678") == buffer && buffer[8] == 0);
    __builtin_memmove(buffer + 1, buffer, 4);
    __builtin_memset(buffer + 6, 0x100 + 'x', 2);
    CHECK(__builtin_strcmp(buffer, "112346xx") == 0);

    CHECK(rounded(-2.5f) == -3 && __builtin_llabs(HIDE(-(5ll << 32))) == 5ll << 32);
    CHECK(!is_below(-1) && !is_two());
    CHECK(is_at_bounds(-0.0) == 1 && is_at_bounds(__builtin_inf()) == 2 && is_at_bounds(__builtin_nan("")) == 4);
    return 0;
}
