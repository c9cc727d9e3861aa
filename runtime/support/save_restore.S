/* The prologues and epilogues of -msave-restore. __riscv_save_N is called with the link in t0, and pushes ra and s0 to
   s(N-1), in that order downwards, in as many steps of the stack's alignment as they need. It may change t1.
   __riscv_restore_N pops them and returns to the caller's caller. */

#include "support/assembly.h"

.macro names verb, counts:vararg
    .irp count, \counts
    function __riscv_\verb\()_\count
    .endr
.endm

/* Stores or loads registers, from an offset upwards. */
.macro transfer instruction, offset, registers:vararg
    .set .Loffset, \offset
    .irp register, \registers
    \instruction \register, .Loffset(sp)
    .set .Loffset, .Loffset + WORD
    .endr
.endm

#ifdef __riscv_abi_rve

    .section .text.__riscv_save, "ax"
    names save, 0, 1, 2
    addi sp, sp, -3 * WORD
    transfer STORE, 0, s1, s0, ra
    jr t0

    names restore, 0, 1, 2
    transfer LOAD, 0, s1, s0, ra
    addi sp, sp, 3 * WORD
    ret

#else

#define MOST ((13 * WORD + 15) / 16 * 16)

/* An entry makes the largest frame, joins the stores of the smaller ones, and at their end gives back what is spare. */
.macro entry size, counts:vararg
    names save, \counts
    addi sp, sp, -MOST
    li t1, MOST - \size
    j .Lstore\size
.endm

.macro stores size, registers:vararg
.Lstore\size:
    transfer STORE, MOST-\size, \registers
.endm

.macro pop registers:vararg
    transfer LOAD, 0, \registers
    addi sp, sp, 16
.endm

    .section .text.__riscv_save, "ax"
#if __riscv_xlen == 32
    entry 32, 4, 5, 6, 7
    entry 48, 8, 9, 10, 11
#else
    entry 32, 2, 3
    entry 48, 4, 5
    entry 64, 6, 7
    entry 80, 8, 9
    entry 96, 10, 11
#endif
    names save, 12
    addi sp, sp, -MOST
    li t1, 0
    STORE s11, 16 - WORD(sp)
#if __riscv_xlen == 32
    stores 48, s10, s9, s8, s7
    stores 32, s6, s5, s4, s3, s2, s1, s0, ra
#else
    stores 96, s10, s9
    stores 80, s8, s7
    stores 64, s6, s5
    stores 48, s4, s3
    stores 32, s2, s1, s0, ra
#endif
    add sp, sp, t1
    jr t0

#if __riscv_xlen == 32
    names save, 0, 1, 2, 3
    addi sp, sp, -16
    transfer STORE, 0, s2, s1, s0, ra
#else
    names save, 0, 1
    addi sp, sp, -16
    transfer STORE, 0, s0, ra
#endif
    jr t0

    names restore, 12
    LOAD s11, 16 - WORD(sp)
    addi sp, sp, 16
#if __riscv_xlen == 32
    names restore, 8, 9, 10, 11
    pop s10, s9, s8, s7
    names restore, 4, 5, 6, 7
    pop s6, s5, s4, s3
    names restore, 0, 1, 2, 3
    pop s2, s1, s0, ra
#else
    names restore, 10, 11
    pop s10, s9
    names restore, 8, 9
    pop s8, s7
    names restore, 6, 7
    pop s6, s5
    names restore, 4, 5
    pop s4, s3
    names restore, 2, 3
    pop s2, s1
    names restore, 0, 1
    pop s0, ra
#endif
    ret

#endif
