/* Defines each function twice: once to be optimized, and once at -O0, where nothing is selected by its meaning.
   `main` compares the two on the numbers at which such functions change their behaviour.  */
#include <stdint.h>

typedef long long (*Function)(long long, long long, long long);
static Function pairs[64][2];
static int count;

#define TWICE(name, type, operand, ...)                                                             \
    __attribute__((noipa)) type name(operand a, operand b, operand c) __VA_ARGS__                   \
    __attribute__((noipa, optimize("O0"))) type plain_##name(operand a, operand b, operand c) __VA_ARGS__ \
    static long long call_##name(long long a, long long b, long long c) { return name(a, b, c); }   \
    static long long call_plain_##name(long long a, long long b, long long c) { return plain_##name(a, b, c); } \
    __attribute__((constructor)) static void add_##name(void)                                       \
    {                                                                                               \
        pairs[count][0] = call_##name;                                                              \
        pairs[count++][1] = call_plain_##name;                                                      \
    }

int main(void)
{
    static const long long values[] = {0, -1, 255, 32768, -32769, INT32_MAX, INT32_MIN, 1234567, -0x3c5a96e1f0d2b487};
    enum { COUNT = sizeof values / sizeof *values };
    for (int pair = 0; pair < count; pair++)
        for (int i = 0; i < COUNT; i++)
            for (int j = 0; j < COUNT; j++) {
                long long a = values[i], b = values[j], c = values[(i + 2 * j) % COUNT];
                if (pairs[pair][0](a, b, c) != pairs[pair][1](a, b, c))
                    return pair + 1;
            }
    return count == 0;
}
