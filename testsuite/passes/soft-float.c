/* A comparison with a constant gives what the library does, on both sides of every place where its outcome may turn.  */
/* { dg-do run } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2" } */

#define AGREES(test) if ((x test constant) != (x test unknown) || (x test constant ? 3 : x < x) != 3 * (x test unknown)) __builtin_abort();
#define AGREES_QUIETLY(test) if (__builtin_##test(x, constant) != __builtin_##test(x, unknown)) __builtin_abort();

#define WITH(name, type, integer, value) \
    __attribute__((noipa)) static void name(type x, type unknown) \
    { \
        const type constant = value; \
        AGREES(<) AGREES(<=) AGREES(>) AGREES(>=) AGREES(==) AGREES(!=) \
        AGREES_QUIETLY(isless) AGREES_QUIETLY(isgreaterequal) AGREES_QUIETLY(islessgreater) AGREES_QUIETLY(isunordered) \
        volatile type copy = x; \
        if ((x != x) != (x != copy) || (x <= x) != (x <= copy)) \
            __builtin_abort(); \
    } \
    __attribute__((constructor)) static void name##_everywhere(void) \
    { \
        union { type number; integer bits; } turns[] = {{0}, {value}, {__builtin_inf()}, {__builtin_nan("")}}, x; \
        for (int turn = 0; turn < 4; turn++) \
            for (int step = -1; step <= 1; step++) \
                for (integer sign = 0; sign < 2; sign++) { \
                    x.bits = (turns[turn].bits + step) ^ sign << (8 * sizeof sign - 1); \
                    name(x.number, value); \
                } \
    }

#define BOTH(name, value) WITH(name, float, unsigned, value) WITH(double_##name, double, unsigned long long, value)
BOTH(zero, 0.0)
BOTH(minus_zero, -0.0)
BOTH(tiny, __FLT_DENORM_MIN__)
BOTH(positive, 1.1)
BOTH(negative, -255.0)
BOTH(greatest, __FLT_MAX__)
BOTH(infinite, __builtin_inf())
BOTH(minus_infinite, -__builtin_inf())

__attribute__((noipa)) float of_byte(unsigned char byte) { return byte; }
__attribute__((noipa)) float of_difference(unsigned char byte) { return byte - 9; }

int main(void) { return of_byte(200) != 200 || of_difference(2) != -7; }
