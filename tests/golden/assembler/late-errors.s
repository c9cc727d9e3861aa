# run: rcc -march=rv64gc -mabi=lp64d -c %s -o %t/out.o
	j	1f
	j	far
	.skip	1 << 20
far:	.half	far
	.word	one * two
	.set	circle, square
	.set	square, circle
	.word	circle
	.org	4
