# needs: riscv64-unknown-elf-gcc callgrind_annotate
. "$(dirname "$0")/../simulator/board.sh"
cat > t.s <<'END'
        .globl _start
_start: li a1, 100
1:      jal outer
        addi a1, a1, -1
        bnez a1, 1b
        li a0, 0x100000
        li a1, 0x5555
        csrw mscratch, a1
        lbu a2, 0(a0)
        sw a1, 0(a0)
outer:  nop
        j inner
inner:  nop
        nop
        ret
END
build 32 t.s t
rcc-sim --machine virt --profile --callgrind profile --log-commits log t 2> tables
# A jump takes two cycles on the default core.
grep -E '^ +400 .* 300  inner$' tables
grep -E '^ +300 .* 200  outer$' tables
grep -E '^ +200 .* 100  .*t.s:12$' tables
callgrind_annotate --inclusive=yes --auto=no profile > got
grep -E '^ *700 .* 500 .*:outer$' got
grep -E '^ *400 .* 300 .*:inner$' got

head -2 log > got
tail -2 log >> got
diff - got <<'END'
core   0: 3 0x80000000 (0x06400593) x11 0x00000064
core   0: 3 0x80000004 (0x01c000ef) x1  0x80000008
core   0: 3 0x80000016 (0x34059073) c832_mscratch 0x00005555
core   0: 3 0x8000001a (0x00054603) x12 0x00000000 mem 0x00100000
END
