# The code of a nested function's trampoline. In its copy, the static chain and the function's address follow it.
# .Lword is the size of a register.
.pushsection .rodata
.option push
.option norelax
.option norvc
.p2align 2
__rcc_trampoline:
	auipc t2, 0
.if .Lword == 8
	ld t1, 24(t2)
	ld t2, 16(t2)
.else
	lw t1, 20(t2)
	lw t2, 16(t2)
.endif
	jr t1
.option pop
.popsection
