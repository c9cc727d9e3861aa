/* Non-local jumps (C23 7.13). */

#ifndef _RCC_LIBC_SETJMP_H
#define _RCC_LIBC_SETJMP_H

#include <sys/cdefs.h>

/* ra, sp and the saved registers of the ABI. */
typedef struct {
#ifdef __riscv_abi_rve
    long __integers[4];
#else
    long __integers[14];
#endif
#if defined __riscv_float_abi_double
    double __floats[12];
#elif defined __riscv_float_abi_single
    float __floats[12];
#endif
} jmp_buf[1];

int setjmp(jmp_buf) __attribute__((__returns_twice__));
void longjmp(jmp_buf, int) __RCC_NORETURN;
#define setjmp setjmp

#if __RCC_EXTENDED
int _setjmp(jmp_buf) __attribute__((__returns_twice__));
void _longjmp(jmp_buf, int) __RCC_NORETURN;
#endif

#endif
