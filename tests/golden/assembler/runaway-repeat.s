# run: rcc -c %s -o %t/out.o
	.rept	1 << 60
	.rept	1 << 60
	.endr
	.endr
