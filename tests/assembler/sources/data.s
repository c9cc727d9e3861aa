# Expressions, data and symbols.
	.globl	_start
_start:	ret
	.data
begin:	.byte	1, -1, 255, 'a, 'b', '\n', '#', ';', 0x7f, 0b101, 017
	.half	1 + 2 * 3, (1 + 2) * 3, 1 << 2 + 1, 1 | 2 + 4, 6 & 3 + 1, -7 / 2, -7 % 2, ~5, !0, !7, - -3, 5 ^ 1, 8 ! 3
	.2byte	1 < 2, 2 <= 1, 1 == 1, 1 != 1, 1 <> 2, 3 > 2 && 1, 0 || 2, 1 + 1 == 2, [2 + 3] * 2
	.word	10U, 0x10UL, 1 /* a comment */ + 2   # and another
	.8byte	-1 >> 1, 0xffffffffffffffff, 1 << 63, end - begin, (end - begin) / 4, SIZE * 2
	.octa	0x0123456789abcdeffedcba9876543210, 1
	.dc.a	begin, end + 4, alias, .
	.irp	value, 0, 63, 64, 127, 128, 624485
	.uleb128 \value
	.sleb128 \value
	.sleb128 -\value - 1
	.endr
	.float	1.5, -0.1, 1e10, 0f2.5, inf, nan, 3
	.double	1.5, 0.1, -1e-300, 4.9e-324, nan
	.ascii	"a\tb\n\"\\\101\x41;#/*", "two"
	.asciz	"one", "two"
	.string	""
	.string16 "wide"
	.balign	8, 0xaa
	.balignw 16, 0x1234
	.p2align 6, 1, 4
	.zero	3
	.skip	300, 7
	.space	second - first
	.fill	3, 2, 0x1234
	.fill	2, 8, -1
	.fill	5
first:	.word	0
second:	.org	. + 5, 9
	. = . + 3
	.org	begin + 1024

	.set	counter, 1
	.byte	counter
	.set	counter, counter + 1
	.byte	counter
	counter = counter * 10
	.byte	counter
	.set	cursor, begin
	.set	cursor, cursor + 4
	.balign	4
	.word	cursor, "odd name", local, shared, reserved, weakly, missing, 0f, 0f
0:	.word	0b
"odd name":
	.reloc	., R_RISCV_32, end
	.word	0
end:
	.equiv	SIZE, end - begin
	.set	alias, second + 1
	.local	local
	.comm	local, 10, 8
	.comm	shared, 20, 4
	.lcomm	reserved, 3
	.weakref weakly, nowhere
	.weak	missing

	.pushsection .rodata.str1.1, "aMS", @progbits, 1
text:	.string	"merged"
	.pushsection .data, 1
	.word	text + 2
	.popsection
	.string	"merged"
	.popsection
	.section .text.once, "axG", @progbits, once, comdat
once:	ret
	.section .init_array, "aw"
	.dc.a	once
	.section .custom, "a", %progbits
	.byte	1
	.bss
	.skip	1000
	.balign	64
	.word	0
