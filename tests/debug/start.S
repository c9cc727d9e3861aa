/* Just enough to run `main` under QEMU.  */
	.globl _start, memcpy
_start:
	.option push
	.option norelax
	lla gp, __global_pointer$
	.option pop
	call main
	li a7, 93
	ecall

memcpy:
	beqz a2, 1f
	addi a2, a2, -1
	add t0, a1, a2
	add t1, a0, a2
	lb t0, (t0)
	sb t0, (t1)
	j memcpy
1:	ret
