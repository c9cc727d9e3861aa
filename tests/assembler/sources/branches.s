# Branches at the edges of their reach, and alignment with and without linker relaxation.
	.globl	_start
_start:
	.irp gap, 4, 248, 250, 252, 254, 256, 258, 2040, 2044, 2046, 2048, 4086, 4088, 4090, 4092, 4094, 4096
	.if COMPRESSED || \gap % 4 == 0
1:	beqz	a0, 2f
	.skip	\gap
2:	bnez	a0, 1b
1:	blt	a0, a1, 2f
	.skip	\gap
2:	bgeu	a0, a1, 1b
1:	j	2f
	.skip	\gap
2:	j	1b
	.endif
	.endr

	beqz	a0, elsewhere
	bltu	a0, a1, soft
	j	elsewhere
	beqz	a0, _start
	.weak	soft
soft:	call	near
	.balign	16
near:	call	near
	.p2align 3
	bnez	a0, near
		# After code that may be shortened, rcc keeps these alignments and GNU as does not.
	.pushsection .text.fixed, "ax", @progbits
	.option push
	.option norelax
	nop
	.balign	32, 0
	nop
	.balign	64, , 8
	.option pop
	.popsection
last:	ret

	.section .text.other, "ax", @progbits
	.balign	4
elsewhere:
	beq	a0, a1, last
	.subsection 2
	li	a0, 2
3:	j	4f
	.subsection 1
	li	a0, 1
4:	beqz	a0, 3b
	.previous
	li	a0, 3

	.section .rodata
	.word	last - near, near - _start, last - ., elsewhere - last
	.half	last - soft
	.byte	last - soft + 1
	.balign	8
	.dword	last - _start
