/* { dg-do run { target riscv64-*-linux* } } */

#include <signal.h>
#include <unistd.h>

typedef char __attribute__((hardbool)) flag;

static void leave(int signal) { _exit(0); }

int main(void) {
    volatile union { flag flag; char raw; } damaged = { .raw = 1 };
    signal(SIGTRAP, leave);
    return damaged.flag ? 1 : 2;
}
