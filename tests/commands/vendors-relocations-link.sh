cat > t.s <<'END'
    .globl _start
_start:
    qc.li a0, %qc.abs20(small + 4)
    qc.e.li a1, value
    qc.e.addai a0, small
    qc.e.jal twice
    qc.e.j finish
    .data
value: .word 30
END
cat > u.s <<'END'
    .globl twice, finish
twice:
    add a0, a0, a0
    ret
finish:
    lw a1, (a1)
    sub a0, a0, a1
    li a7, 93
    ecall
END
# The names and numbers are those of the psABI's list, and Clang 23 gives the same.
cc="rcc -march=rv32imc_xqci"
$cc -c t.s u.s
rcc-objdump -dr t.o | grep -o 'R_RISCV_QC_[A-Z0-9_]*' | tr '\n' ' ' > types
test "$(cat types)" = 'R_RISCV_QC_ABS20_U R_RISCV_QC_E_32 R_RISCV_QC_E_32 R_RISCV_QC_E_CALL_PLT R_RISCV_QC_E_CALL_PLT '
$cc -nostdlib t.o u.o -Wl,--defsym=small=5
test "$(rcc-sim a.out || echo $?)" = 254
fails $cc -nostdlib t.o u.o -Wl,--defsym=small=0x80000

printf '.globl _start\n_start: li a0, 1; .option exact; nds.bbs a0, 0, 1f; .option noexact; call _start; unimp\n1: li a0, 0; li a7, 93; ecall\n' > n.s
rcc -march=rv32imc_xandesperf -c n.s
rcc-objdump -dr n.o | grep -q R_RISCV_NDS_BRANCH_10
rcc -march=rv32imc_xandesperf -nostdlib n.o && rcc-sim a.out
