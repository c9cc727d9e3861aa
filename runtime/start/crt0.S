/* Start-up: sets the registers that compiled code counts on, fills memory as the script says, and runs the program.
   With SEMIHOSTED, the arguments come from the debugger. With UNPLACED, the program is for no board, and may be
   started as Linux starts one. */

#include "support/assembly.h"

#define ARGUMENT_BYTES (4 * WORD)
#define FLOAT_STATE_INITIAL 0x2000
#define VECTOR_STATE_INITIAL 0x200

#if defined __riscv_vector && defined __riscv_flen
#define UNITS (FLOAT_STATE_INITIAL | VECTOR_STATE_INITIAL)
#elif defined __riscv_vector
#define UNITS VECTOR_STATE_INITIAL
#elif defined __riscv_flen
#define UNITS FLOAT_STATE_INITIAL
#endif

    .section .text.init.enter, "ax"
    function _start
    .option push
    .option norelax
    lla gp, __global_pointer$
    .option pop
#ifdef __riscv_zcmt
    .weak __jvt_base$
    la a0, __jvt_base$
    beqz a0, 1f
    csrw jvt, a0
1:
#endif
#ifdef UNPLACED
    /* A loader that has made a stack has also filled the memory and turned the units on, and left machine mode. */
    bnez sp, .Lrun
#endif
#ifdef UNITS
    li a0, UNITS
    csrs mstatus, a0
#endif
#if defined __riscv_flen || defined __riscv_zfinx
    csrw fcsr, zero
#endif

    /* A script need not align these, so they end by bytes. For size, they are done so throughout. */
    lla a0, __data_start
    lla a1, __data_end
    lla a2, __data_source
#ifndef __OPTIMIZE_SIZE__
    or a3, a0, a2
    andi a3, a3, WORD - 1
    bnez a3, 2f
    andi a4, a1, -WORD
    j 4f
3:  LOAD a3, (a2)
    STORE a3, (a0)
    addi a0, a0, WORD
    addi a2, a2, WORD
4:  bltu a0, a4, 3b
#endif
    j 2f
1:  lbu a3, (a2)
    sb a3, (a0)
    addi a0, a0, 1
    addi a2, a2, 1
2:  bltu a0, a1, 1b

    lla a0, __bss_start
    lla a1, __bss_end
#ifndef __OPTIMIZE_SIZE__
    andi a3, a0, WORD - 1
    bnez a3, 2f
    andi a4, a1, -WORD
    j 4f
3:  STORE zero, (a0)
    addi a0, a0, WORD
4:  bltu a0, a4, 3b
#endif
    j 2f
1:  sb zero, (a0)
    addi a0, a0, 1
2:  bltu a0, a1, 1b

    /* No arguments, as a loader would lay that out: a count, and two empty lists. */
    lla sp, __stack - ARGUMENT_BYTES
    STORE zero, (sp)
    STORE zero, WORD(sp)
    STORE zero, 2 * WORD(sp)

.Lrun:
    lla tp, __tls_base

    call __libc_init_array
#if defined SEMIHOSTED
    call __rcc_call_main
#elif defined UNPLACED
    LOAD a0, (sp)
    addi a1, sp, WORD
    slli a2, a0, WORD / 4 + 1
    add a2, a2, a1
    addi a2, a2, WORD
    call main
#else
    li a0, 0
    mv a1, sp
    mv a2, sp
    call main
#endif
    tail exit
    .size _start, . - _start

#ifdef UNPLACED
    /* With no board there are no interrupts to mask, and perhaps no right to. */
    .weak __rcc_atomic_enter, __rcc_atomic_leave
__rcc_atomic_enter:
__rcc_atomic_leave:
    ret
#endif
