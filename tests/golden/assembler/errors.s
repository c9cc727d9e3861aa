# run: rcc -march=rv32imac -mabi=ilp32 -c %s -o %t/out.o
	addw	a0, a0, a1
	fadd.s	fa0, fa0, fa1
	add	a0, a1
	add	a0, a1, a2, a3, a4
	lw	a0, 4096(a1)
	lw	a0, 4[a1]
	slli	a0, a0, 32
	c.lw	t0, 0(a0)
	c.lw	a0, 2(a0)
	li	a0, 0x100000000
	li	a0, somewhere
	lui	a0, %lo(x)
	lui	a0, %hii(x)
	fence	rw, x
	j	1b
	.wrod	1
	.word	1 / 0
	.byte	256
	.option	arch, +zbq
	.insn	r 0x10, 0, 0, a0, a0, a0
	.cfi_offset ra, -4
	.macro	bump register
	addi	\register, \register, 5000
	.endm
	bump	a0
	bump	a0, a1
	.bss
	.byte	1
	.incbin	"no-such-file"
# 40 "other.S"
	.if	undefined
	.endif
	.rept	2
