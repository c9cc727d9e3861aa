# Macros, repeats and conditionals.
	.globl	_start
_start:
	.macro	sum first, second=10 third:req
	.word	\first + \second + \third
	.endm
	sum	1, 2, 3
	sum	1 2 3
	sum	1,, 3
	sum	third=5, first=1
	SUM	1 + 1 2 * 2, (3 + 4)

	.macro	each op, rest:vararg
	.ifnb	\rest
	.irp	register, \rest
	\op	\register, \register, 1
	.endr
	.else
	nop
	.endif
	.endm
	each	addi, a0, a1, t0
	each	slli

	.macro	down from
	.ifeq	\from
	.exitm
	.endif
	.word	\from
	down	"(\from - 1)"
	.endm
	down	5

	.macro	spin size
.Lspin\@: l\size	a0, 0(a1)
	amoor.\size\().aq a0, a0, (a1)
	bnez	a0, .Lspin\@
	.endm
	spin	w
	spin	w

	.macro	define name, value
	.macro	\name
	li	a0, \value
	.endm
	.endm
	define	seven, 7
	seven
	.purgem	seven
	define	seven, 8
label:	seven; seven

	.macro	say text
	.asciz	"\text"
	.endm
	.data
	say	"one, two"
	say	three

	.irpc	digit, 0123
	.equ	.Lnumber_x\digit, \digit
	.endr
	.byte	.Lnumber_x3
	.set	index, 0
	.rept	3
	.rept	2; .byte index; .set index, index + 1; .endr
	.endr
1:	.byte	0
	.rept	0
	.error	"never"
	.endr

	.if 0
	.if 1; junk; .else; junk; .endif
	.elseif index == 6
	.byte	1
	.else
	.byte	2
	.endif
	.ifdef	label; .byte 3; .endif
	.ifndef	later; .byte 4; .endif
	.ifc	a0, a0; .byte 5; .endif
	.ifnc	a0,a1; .byte 6; .endif
	.ifeqs	"a", "a"; .byte 7; .endif
	.ifgt	-1; .byte 8; .endif
	.iflt	-1; .byte 9; .endif
	.if	. - 1b > 3; .byte 10; .endif
later:
	.text
	.altmacro
	.macro	save number
	sw	x\number, number * 4(sp)
	.endm
	.macro	loop body
	LOCAL	again
again:	body
	j	again
	.endm
	.set	number, 5
	.rept	3
	save	%number
	.set	number, number + 1
	.endr
	loop	<addi a0, a0, 1>
	loop	nop
	.noaltmacro
	.end
	junk
