# needs: riscv64-unknown-elf-gcc
cat > core.md <<'END'
(define_extension "xslow" (version 1 0))
(define_opcode "x.add" "TARGET_XSLOW" (syntax "rd,rs1,rs2") (encoding "0000000 rs2 rs1 000 rd 0001011")
  (semantics (set rd:SI (plus:SI rs1:SI rs2:SI))) (latency 100) (builtin "int __builtin_slow(int rs1, int rs2)"))
(define_core "blocking" (issue 1) (taken_branch 0))
(define_core "flushing" (issue 1) (taken_branch 9))
(define_core "wide" (issue 4) (taken_branch 0))
(define_cpu_unit "multiplier")
(define_insn_reservation "blocking_multiply" 1
  (and (eq_attr "tune" "blocking") (eq_attr "type" "imul")) "multiplier*50")
END
program() {
    printf '.globl _start\n_start: li a1, 1000\n1: %s\naddi a1, a1, -1\nbnez a1, 1b\nli a0, 0\nli a7, 93\necall\n' "$1" > t.s
    rcc -march=rv32im -mabi=ilp32 -fmd=core.md -nostdlib t.s -o t
}
# Each of the 1,000 turns must take that many cycles, give or take the start and the end.
takes() {
    cycles=$(rcc-sim --md core.md --mtune "$1" --profile t 2>&1 | awk 'NR == 1 { print $3 }')
    test "$cycles" -ge $(($2 * 999)) && test "$cycles" -le $(($2 * 1000 + 50))
}
program 'x.add a0, a0, a1'
takes generic 100
program 'mul a0, a2, a2'
takes blocking 50
program 'li a2, 1; li a3, 1; li a4, 1'
takes blocking 5
takes flushing 14
takes wide 2

echo 'int x;' > t.c
fails rcc -c -mtune=rockit t.c 2> errors
grep "did you mean 'rocket'" errors
rcc -c -mtune=sifive-5-series t.c

# What VexRiscv's Verilog takes: a guess by direction, a late shift, and two lines that collide.
program 'nop'
takes vexriscv 4
program 'beq a0, a0, 2f; nop; 2: nop'
takes vexriscv 8
program '2: bne a0, a0, 2b'
takes vexriscv 7
program 'slli a2, a0, 1; add a3, a2, a0'
takes vexriscv 6
program 'li a2, 4096; sub a2, sp, a2; nop; lw a3, 0(sp); lw a4, 0(a2)'
takes vexriscv 32
# And PicoRV32's, for a jump to a label and one through a register.
program 'j 2f; nop; 2:'
takes picorv32 11
program 'la a2, 2f; jr a2; 2:'
takes picorv32 20

# PicoRV32's Verilog takes four cycles for an instruction of one in its coprocessor, whether or not a pattern has it.
cat > plain.md <<'END'
(define_extension "xplain" (version 1 0))
(define_opcode "x.plain" "TARGET_XPLAIN" (syntax "rd,rs1") (encoding "0000000 00000 rs1 000 rd 0001011")
  (semantics (set rd (not rs1))) (type arith) (latency 1))
END
repeated() {
    printf '.globl _start\n_start: .rept %d; x.plain a3, a3; .endr; li a0, 0; li a7, 93; ecall\n' "$1" > plain.s
    rcc -march=rv32im -fmd=plain.md -nostdlib plain.s -o plain
    rcc-sim --mtune picorv32 --profile plain 2>&1 | sed -n 's/.* instructions, \([0-9]*\) cycles$/\1/p'
}
[ $(($(repeated 110) - $(repeated 10))) = 400 ]
