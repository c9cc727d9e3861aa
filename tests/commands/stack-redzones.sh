# needs: riscv64-linux-gnu-gcc qemu-riscv64
# The program runs on a stack at a known address, so that a small shadow covers it.
cat > t.c <<'END'
#include <sys/mman.h>
#include <ucontext.h>
#define PLAIN __attribute__((no_sanitize_address, noipa))
enum { STACK = 0x20000000, SHADOW = 0x30000000, SIZE = 0x10000 };
static char *escaped;
static int faults;
PLAIN static int is_forbidden(char *p) {
    signed char shadow = *(signed char *)(((unsigned long)p >> 3) + SHADOW);
    return shadow && (signed char)((unsigned long)p & 7) >= shadow;
}
PLAIN void __asan_store1_noabort(char *p) { faults = 2 * faults + is_forbidden(p); }
__attribute__((noipa)) static void poke(char *p, int i) { char old; __builtin_memcpy(&old, p + i, 1); p[i] = old; }
static void victim(void) { char first[13], second[8]; escaped = first;
    poke(first, -1), poke(first, 0), poke(first, 12), poke(first, 13), poke(second, 7), poke(second, 8); }
PLAIN int main(void) {
    static ucontext_t outer, inner;
    mmap((void *)STACK, SIZE, 3, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mmap((void *)(SHADOW + STACK / 8), SIZE, 3, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = (void *)STACK, .ss_size = SIZE}, inner.uc_link = &outer;
    makecontext(&inner, victim, 0);
    swapcontext(&outer, &inner);
    return faults != 0b100101 || is_forbidden(escaped + 13);
}
END
for level in 0 2; do
    rcc -O$level -fverify-rtl -fsanitize=kernel-address --param asan-stack=1 -fasan-shadow-offset=0x30000000 -static t.c -o t
    qemu-riscv64 t
done
fails rcc -fsanitize=kernel-address --param asan-stack=1 -c t.c
