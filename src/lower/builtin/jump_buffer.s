# The routines behind __builtin_setjmp and __builtin_longjmp. .Lword is the size of a register.
# As in GCC, the buffer holds the frame pointer, the address to resume at, and the stack pointer.

.macro rcc_word operation, register, index
.if .Lword == 8
	\operation\()d \register, \index*8(a0)
.else
	\operation\()w \register, \index*4(a0)
.endif
.endm

.pushsection .text
.p2align 2
__rcc_setjmp:
	rcc_word s, s0, 0
	rcc_word s, ra, 1
	rcc_word s, sp, 2
	li a0, 0
	ret
__rcc_longjmp:
	rcc_word l, s0, 0
	rcc_word l, ra, 1
	rcc_word l, sp, 2
	li a0, 1
	ret
.popsection
.purgem rcc_word
