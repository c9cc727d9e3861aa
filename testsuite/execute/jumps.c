/* Short circuits, jumps into loops, computed gotos and statement expressions.  */
/* { dg-do run } */

#include "check.h"

static int trace;
APART static int step(int digit, int result) { return trace = trace * 10 + digit, result; }
#define TRACES(expression, value, digits) (trace = 0, CHECK((expression) == value), CHECK(trace == digits))

/* The loop has two entries.  */
APART static int irreducible(int n)
{
    int digits = 0;
    if (n & 1)
        goto second;
first:
    digits = digits * 10 + 1;
    if (--n == 0)
        return digits;
second:
    digits = digits * 10 + 2;
    if (--n)
        goto first;
    return digits;
}

APART static int interpret(const char *code)
{
    static const void *const operations[] = {&&stop, &&increment, &&twice, &&negate};
    int value = 0;
#define NEXT goto *operations[*code++ - '0']
    NEXT;
increment: value++; NEXT;
twice: value *= 2; NEXT;
negate: value = -value; NEXT;
stop: return value;
}

APART static int leave_expression(int x)
{
    return 1 + ({ if (x < 0) return -1; if (!x) goto zero; x * 2; });
zero:
    return 100;
}

int main(void)
{
    TRACES(step(1, 0) && step(2, 1) || step(3, 5), 1, 13);
    TRACES((step(1, 2) || step(2, 1)) && !step(3, 5), 0, 13);
    TRACES(step(1, 0) ? step(2, 7) : step(3, 1) ? step(4, 8) : step(5, 9), 8, 134);
    TRACES(step(1, 6) ?: step(2, 7), 6, 1);
    CHECK(irreducible(4) == 1212 && irreducible(3) == 212 && interpret("1122310") == -7);
    CHECK(leave_expression(-5) == -1 && leave_expression(0) == 100 && leave_expression(4) == 9);
    return 0;
}
