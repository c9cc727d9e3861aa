/* Calls the functions of functions.h, and writes out each call for judge.c. */

#include "trials.h"

#include <math.h>

#include "functions.h"

enum { FEW = 1, MANY = 20 };

/* The hardest arguments of pow give a result near the ends of the range, and those of the circular functions are near a
   multiple of pi/2. */
#define HARDEN(type, name, arguments) \
    if (!strcmp(name, "pow") && below(2)) \
        arguments[0] = fabsl(arguments[0]), \
        arguments[1] = (below(2) ? -1 : 1) * (sizeof(type) == 4 ? 120.3 : 1010.3) / log2(arguments[0]); \
    else if (strstr("sin cos tan", name) && !below(4)) \
        arguments[0] = below(100000) * 1.57079632679489661923132169163975144L; \
    else if (!strcmp(name, "fma") && !below(4)) \
    arguments[2] = -arguments[0] * arguments[1]

#define CALLS(type, name, called, center, spread, ...) \
    REPEAT(sizeof(type) == 16 || strstr("erfc tgamma lgamma", name) ? FEW : MANY) { \
        type x[3], result; \
        for (int index = 0; index < 3; index++) \
            random_real(&x[index], sizeof(type), center, spread); \
        HARDEN(type, name, x); \
        result = called(__VA_ARGS__); \
        write_call(sizeof(type), x, &result); \
    }

#define EACH_TYPE(name, center, spread, ...) \
    CALLS(float, #name, name##f, center, spread, __VA_ARGS__) \
    CALLS(double, #name, name, center, spread, __VA_ARGS__) \
    CALLS(long double, #name, name##l, center, spread, __VA_ARGS__) \
    function++;

#define UNARY(name, oracle, is_exact, center, spread) EACH_TYPE(name, center, spread, x[0])
#define BINARY(name, oracle, is_exact, center, spread) EACH_TYPE(name, center, spread, x[0], x[1])
#define TERNARY(name, oracle, is_exact, center, spread) EACH_TYPE(name, center, spread, x[0], x[1], x[2])

static int function;

static void write_call(size_t size, const void *arguments, const void *result)
{
    struct call call = {function, size};
    for (int index = 0; index < 3; index++)
        memcpy(call.arguments[index], (const char *)arguments + index * size, size);
    memcpy(call.result, result, size);
    fwrite(&call, sizeof call, 1, stdout);
}

int main(void)
{
    FUNCTIONS(UNARY, BINARY, TERNARY)
    return 0;
}
