/* A reciprocal, and a remainder taken from its quotient, give what the library does.  */
/* { dg-do run } */
/* { dg-options "-march=rv32imac -mabi=ilp32 -O2" } */

typedef unsigned long long wide;

#define BY(name, type, divisor) \
    __attribute__((constructor)) static void name(void) \
    { \
        volatile type unknown = divisor, again = divisor, x; \
        for (int shift = 0; shift < 64; shift++) \
            for (int step = -2; step <= 2; step++) \
                for (int form = 0; form < 3; form++) { \
                    wide top = -1ull >> shift; \
                    x = (form == 0 ? top : form == 1 ? ~top : top - top % (wide)unknown) + step; \
                    type own = x, by = unknown, quotient = x / unknown, remainder = x % again; \
                    if (own / (divisor) != quotient || own % (divisor) != remainder) \
                        __builtin_abort(); \
                    if (own / by != quotient || own % by != remainder || (own & 0xffff) / (divisor) != (x & 0xffff) / again) \
                        __builtin_abort(); \
                } \
    }
#define BOTH(name, divisor) BY(name, wide, divisor) BY(signed_##name, long long, divisor)

BOTH(three, 3)
BOTH(seven, 7)
BOTH(fourteen, 14)
BOTH(billion, 1000000000)
BOTH(large, 0x123456789abLL)
BOTH(negative, -1000)

int main(void) { return 0; }
