/* run: rcc -E -P %s */
#define ENTRY(name) .globl name; name:
#define LOAD(width) l ## width
# A comment, and it's no directive.
ENTRY(start)
	LOAD(w) a0, %lo(__global_pointer$)(a0) // dropped
.macro again count
.L\@:	bnez \count, 1b
.endm
	li a0, __riscv_xlen + __ASSEMBLER__
