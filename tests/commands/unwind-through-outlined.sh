# needs: riscv64-linux-gnu-gcc qemu-riscv64
cat > t.c <<'END'
#include <execinfo.h>
#include <signal.h>
#include <unistd.h>
#define BODY(n) __attribute__((noipa)) long f##n(volatile long *p) \
    { p[100] = p[201] * p[302] ^ p[403]; p[504] = p[105] * p[206] ^ p[207]; return p[n] + n; }
BODY(1) BODY(2) BODY(3) BODY(4)
static void *caller;
static void on_fault(int signal)
{
    void *frames[32];
    for (int count = backtrace(frames, 32); count--;)
        if (frames[count] == caller)
            _exit(0);
    _exit(1);
}
int main(void) { caller = __builtin_return_address(0); signal(SIGSEGV, on_fault); return f1(0) + 1; }
END
rcc -Oz -fasynchronous-unwind-tables -static -save-temps t.c
grep 'call.t0' t.s
qemu-riscv64 a.out
