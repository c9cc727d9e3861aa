# Pseudo-instructions, compression and relocation operators.
	.globl	_start
_start:
	.irp value, 0, 1, -1, 31, -32, 2047, -2048, 2048, 0x1000, 0x1f000, 0x20000, 0x7ffff800, 0x7fffffff, -0x80000000, 0x12345678
	li	a0, \value
	li	sp, \value
	.endr
	.if XLEN == 64
	.irp value, 0x80000000, 0xffffffff, 0x100000000, 0x123456789abcdef0, -0x123456789, 0x8000000000000000, 0x7fffffffffffffff, 0xffffffff00000800
	li	s1, \value
	.endr
	jal	callee
	sext.w	a0, a0;  sext.w a0, a1;  negw a0, a1;  zext.w a0, a0;  addw a0, a0, 5;  sllw a0, a1, 3
	addw	a0, a1, a0;  subw a0, a0, a1;  ld a0, datum;  sd a0, datum, t1;  lwu a0, datum
	.endif
	la t0, 0x12345678; lla t0, 0x20000
	nop; mv a0, a1; mv a0, zero; move t0, t1; not a0, a0; neg a0, a1
	seqz a0, a1; snez a0, a1; sltz a0, a1; sgtz a0, a1; sgt a0, a1, a2; sgtu a0, a1, a2
	sext.b a0, a0; sext.h a0, a1; zext.b a0, a0; zext.h a0, a0
	add a0, a0, 4; add a0, a1, a0; add a0, zero, a1; add a0, a1, zero; add sp, sp, -64; add a0, sp, 16
	addi sp, sp, -16; addi sp, sp, 496; addi a0, a0, 0; addi a0, zero, 0; addi zero, zero, 0; addi a0, a1, 0
	and a0, a1, a0; and a0, a0, -3; or a0, a0, 1; xor a0, a1, a0; sub a0, a1, a0; slt a0, a1, 3; sltu a0, a1, 3
	sll a0, a0, 3; srl a0, a0, 3; sra t0, t0, 3; slli a0, a0, 0
	lui a0, 1; lui a0, 0xfffff; lui sp, 1; lui a0, 0x20; lui a0, 0
	lw a0, (a1); lw a0, 0(sp); lw a0, (4)(a1); lw a0, (2 * 2) (a1); lw a0, -4(sp); sw x1, 252(x2); lw fp, 4(s0)
	lr.w a0, (a1); lr.w.aq a0, 0(a1); sc.w.rl a0, a2, (a1); amoadd.w.aqrl a0, a1, (a2)
	fence; fence rw, w; fence.i; fence.tso; ecall; ebreak; unimp; wfi; mret; sret; sfence.vma; sfence.vma a0
	csrr a0, mstatus; csrw mtvec, a0; csrw mie, 0; csrs 0x300, 8; csrc sstatus, a1; csrrw a0, mscratch, 3
	csrwi satp, 1; rdcycle a0; rdtime a1; rdinstret a2; frcsr a0; fscsr a0; fsrm a0, a1; fsrmi 1; frflags a0; fsflagsi a0, 2
	fmv.s fa0, fa1; fneg.d fa0, fa1; fabs.s fa0, fa1; fgt.s a0, fa0, fa1; fge.d a0, fa0, fa1; fmv.x.s a0, fa0
	fcvt.w.d a0, fa0, rtz; fcvt.d.w fa0, a0; fcvt.d.s fa0, fa1; fadd.s f1, f2, f3, rne; fld fa0, 8(sp); fsw fa0, 4(a0)
	ADDI a0, a0, 1

	lla a0, datum; la a0, datum + 4; lw a0, datum; sb a0, datum + 1, t0; flw fa0, datum, t0; fsd fa0, datum, t0
	lui a0, %hi(datum); addi a0, a0, %lo(datum); lw a1, %lo(datum + 4)(a0); sw a1, %lo(datum)+8(a0); lw a1, (%lo(datum))(a0)
	lui a0, %hi(0x12345800); addi a0, a0, %lo(0x12345800); lui a0, %hi(LATER); sw a0, %lo(LATER)(a0)
1:	auipc a0, %pcrel_hi(datum); addi a0, a0, %pcrel_lo(1b)
	lui a0, %tprel_hi(thread); add a0, a0, tp, %tprel_add(thread); lw a1, %tprel_lo(thread)(a0); sw a1, %tprel_lo(thread)(a0)
	la.tls.ie a0, thread; la.tls.gd a0, thread
	.option push
	.option pic
	la	a0, datum
	.option norelax
	call	callee
	.option norvc
	addi	a0, a0, 1
	.option pop
	call callee; call callee@plt; call t0, callee; tail callee; jump callee, t2
	j callee; jal zero, callee; jal t0, callee
	jr a0; jr 4(a0); jr a0, 4; jalr a0; jalr 4(a0); jalr t0, a0; jalr t0, a0, 4; jalr ra, 0(a0); jalr zero, 0(ra); ret
callee:	beqz a0, 1f; bnez t0, 1f; blez a0, 1f; bgez a0, 1f; bltz a0, 1f; bgtz a0, 1f; beq a0, zero, 1f; bne zero, a0, 1f
1:	bgt a0, a1, 1b; ble a0, a1, 1b; bgtu a0, a1, 1b; bleu a0, a1, 1b; beq a0, a1, . + 8; j .

	.insn r 0x33, 0, 0, a0, a1, a2
	.insn r CUSTOM_0, 7, 0x7f, fa0, a1, t6
	.insn r MADD, 0, 1, fa0, fa1, fa2, fa3
	.insn r4 0x43, 0, 1, a0, a1, a2, a3
	.insn i OP_IMM, 0, a0, a1, -13
	.insn i LOAD, 2, a0, %lo(datum)(a1)
	.insn s STORE, 0, a0, 4(a1)
	.insn b BRANCH, 1, a0, a1, callee
	.insn u LUI, a0, 0xfff
	.insn j JAL, a0, callee
	.insn 0x13
	.insn 4, 0x00100073
	.if COMPRESSED
	.insn cr C2, 8, a0, a1
	.insn ci C1, 0, a0, -4
	.insn ciw C0, 0, a1, 200
	.insn css C2, 6, a1, 9
	.insn cl C0, 2, a0, 5(a1)
	.insn cs C0, 6, a0, 27(a1)
	.insn ca C1, 0x23, 3, a0, a1
	.insn cb C1, 6, a1, callee
	.insn cj C1, 5, callee
	c.addi a0, 1; c.lwsp a0, 4(sp); c.addi4spn a0, x2, 8; c.j callee; c.beqz a0, callee; c.nop
	.endif
	.equ	LATER, 0x7fff8

	.data
datum:	.zero	16
	.section .tdata, "awT"
thread:	.word	1
