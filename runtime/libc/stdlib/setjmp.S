#include "support/assembly.h"

/* Stores or loads the registers of a jmp_buf at a0. */
.macro transfer integer, single, double
    .set .Loffset, 0
#ifdef __riscv_abi_rve
    .irp register, ra, sp, s0, s1
#else
    .irp register, ra, sp, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
#endif
    \integer \register, .Loffset(a0)
    .set .Loffset, .Loffset + WORD
    .endr
#ifndef __riscv_float_abi_soft
    .irp register, fs0, fs1, fs2, fs3, fs4, fs5, fs6, fs7, fs8, fs9, fs10, fs11
#ifdef __riscv_float_abi_double
    \double \register, .Loffset(a0)
    .set .Loffset, .Loffset + 8
#else
    \single \register, .Loffset(a0)
    .set .Loffset, .Loffset + 4
#endif
    .endr
#endif
.endm

    .section .text.setjmp, "ax"
    function setjmp
    function _setjmp
    transfer STORE, fsw, fsd
    li a0, 0
    ret
    .size setjmp, . - setjmp

    .section .text.longjmp, "ax"
    function longjmp
    function _longjmp
    transfer LOAD, flw, fld
    seqz a0, a1
    add a0, a0, a1
    ret
    .size longjmp, . - longjmp
