/* What the runtime's assembly needs to be the same for RV32 and RV64. */

#if __riscv_xlen == 64
#define WORD 8
#define LOAD ld
#define STORE sd
#else
#define WORD 4
#define LOAD lw
#define STORE sw
#endif

.macro function name
    .globl \name
    .type \name, @function
\name:
.endm
