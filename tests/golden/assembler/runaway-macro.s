# run: rcc -c %s -o %t/out.o
	.macro	again
	again
	again
	.endm
	again
