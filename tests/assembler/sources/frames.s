# Frame information, across code that the linker shortens and code that it does not.
	.globl	_start
	.type	_start, @function
_start:
	.cfi_startproc
	.cfi_undefined ra
	call	plain
	.cfi_endproc
	.size	_start, . - _start

plain:	.cfi_startproc
	addi	sp, sp, -32
	.cfi_adjust_cfa_offset 32
	sw	ra, 8(sp)
	.cfi_rel_offset ra, 8
	.cfi_offset fs0, -16
	.cfi_offset 70, 8
	.cfi_remember_state
	call	plain
	.cfi_def_cfa s0, 0
	.rept	20
	call	plain
	.endr
	.cfi_restore ra, s1
	.skip	300
	.cfi_restore_state
	call	plain
	.skip	70000
	.cfi_register ra, t0
	.cfi_same_value s2
	.cfi_val_offset s3, -8
	.cfi_def_cfa_offset -8
	.cfi_escape 0x0e, 16
	ret
	.cfi_endproc

handler:
	.cfi_startproc simple
	.cfi_signal_frame
	.cfi_return_column t0
	.cfi_def_cfa sp, 16
	ret
	.cfi_endproc

guarded:
	.cfi_startproc
	.cfi_personality 0x9b, personality
	.cfi_lsda 0x1b, table
	ret
	.cfi_endproc

	.data
personality:
	.dc.a	handler
table:	.word	0
