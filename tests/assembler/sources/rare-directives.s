# Directives that few sources use, and the absolute section.
	.text
	.globl _start
_start:
same:
same:	nop
	.struct 4
first:	.space 3
	.balign 4
second:	.word 0, 0
third:	.ds.l 2
	. = . + 300
size:
	.offset 0
zero_based:
	.text
	li a0, first
	li a1, second
	li a2, third
	li a3, size + zero_based
	.data
	.dc 1, 2
	.dc.s 1.5
	.dc.d 2.25
	.dcb 3, 0x1234
	.dcb.b 2, 7
	.dcb.l 2, 0x89abcdef
	.dcb.s 2, 1.25
	.dcb.d 1, -2.5
	.ds 2
	.ds.b 3, 9
	.ds.l 1
	.ds.d 1
	.float 0f:7fc00001, 0f1.5, 0e2.5, 0f:4
	.double 0d:7ff0000000000001, 0d-3.0
	.byte 1,,2
	.mri 0
	.fail 500
	.version "one"
	.section .merged, "aM"
	.byte 5
	.section .numbered, "a0x1"
	.byte 6
