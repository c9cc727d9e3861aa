cat > t.c <<'END'
#include <stdarg.h>
asm(".globl top\ntop: ret # \xff");
__attribute__((target("arch=+zbb"))) int ones(unsigned x) { return __builtin_popcount(x); }
__attribute__((optimize("O0"))) void delay(int n) { while (n--) ; }
static int chosen(void) { return 1; }
static void *choose(void) { return chosen; }
int indirect(void) __attribute__((ifunc("choose")));
__attribute__((retain, used)) static int kept = 1;
register long reserved asm("s5");
__thread int own;
enum sign { NEGATIVE = -1 };
struct big { long a[9]; unsigned bits : 3; enum sign sign; };
extern inline __attribute__((gnu_inline)) int twice(int x) { return 2 * x; }
int (*pointer)(int) = twice;
__attribute__((constructor(200))) static void start(void) { own = twice(own); }
long mixed(struct big big, int n, ...)
{
    static void *const places[] = {&&even, &&odd};
    char buffer[n];
    va_list list;
    va_start(list, n);
    long sum = va_arg(list, double) * 1.5L;
#pragma GCC unroll 4
    for (int i = 0; i < n; i++)
        sum += buffer[i] = big.a[i];
    asm volatile("add %0, %0, %1" : "+r"(sum) : "rI"(n), "m"(buffer[0]) : "t0");
    goto *places[__builtin_expect(n & 1, 0)];
even:
    return sum;
odd:
    return -sum;
}
END
for options in -O0 "-O0 -g" -O2 "-O2 -g -fstack-protector-strong" "-Oz -g1"; do
    rcc --target=riscv64-linux-gnu $options -c t.c -fdump-rtl-lower
    rcc --target=riscv64-linux-gnu $options -c t.lower.rtl -o again.o
    cmp t.o again.o
done
