/* Starts a program that was linked with the tests' start.c on the bare core, and turns its two system calls into ports.  */

        .equ    PORTS, 0x80000000
        .equ    STACK, 0x07fffff0

        .option arch, +zicsr
        .option norelax
        .globl  boot
        .balign 4
boot:   la      t0, trap
        csrw    mtvec, t0
        #ifdef HAS_UNIT
        li      t0, 1 << 31             /* until this is set, the unit's instructions are illegal */
        csrs    0xbc0, t0
#endif
li      sp, STACK
        li      t0, 1                   /* argc */
        sw      t0, 0(sp)
        tail    _start

        .balign 4
trap:   csrw    mscratch, t0
        csrr    t0, mcause
        addi    t0, t0, -11             /* ecall */
        bnez    t0, fault
        addi    t0, a7, -64             /* write */
        bnez    t0, exit
        lbu     a0, 0(a1)
        li      t0, PORTS
        sw      a0, 0(t0)
        csrr    t0, mepc
        addi    t0, t0, 4
        csrw    mepc, t0
        csrr    t0, mscratch
        mret
fault:  csrr    a0, mcause
        addi    a0, a0, 128
exit:   li      t0, PORTS
        sw      a0, 4(t0)
1:      j       1b
