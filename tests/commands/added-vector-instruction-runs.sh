# needs: riscv64-unknown-elf-gcc
. "$(dirname "$0")/../simulator/board.sh"
sed -n '/^```lisp/,/^```/{/^```$/q;/```/!p}' "$(dirname "$0")/../../docs/lanes.md" > abd.md
cat > t.s <<'END'
        .globl _start
_start:
        .ifdef BOARD
        li t0, 1 << 9
        csrs mstatus, t0
        .endif
        li a0, 20
        vsetvli a0, a0, e16, m1, ta, ma
        vid.v v1
        vmv.v.i v2, 3
        x.vabd v3, v1, v2
        vredsum.vs v3, v3, v4
        vmv.x.s a0, v3
        .ifdef BOARD
        slli a0, a0, 16
        li t0, 0x3333
        add a0, a0, t0
        li t0, 0x100000
        sw a0, 0(t0)
        .endif
        li a7, 93
        ecall
END
compile() { rcc -march=rv64gcv -fmd=abd.md -nostdlib -static -Wl,-Ttext=0x80000000 t.s -o t "$@"; }
compile
# The distances from 3 of the numbers below 8, and of those below 16.
ends 16 rcc-sim --md abd.md t
ends 84 rcc-sim --md abd.md --vlen 256 t
ends 1 rcc-sim --md abd.md --vlen 64 t
grep 'VLEN must be a power of two from 128' errors
ends 132 rcc-sim --md abd.md --machine virt t
grep 'illegal instruction, at 0x80000002' errors
compile -Wa,--defsym,BOARD=1
ends 16 rcc-sim --md abd.md --machine virt t

refused() { sed "s/$1/$2/" abd.md > bad.md && ends 1 rcc-sim --md bad.md t && grep "bad.md:5:.*$3" errors; }
refused 'set %0' 'set %1' 'is not among what its effects write'
refused 'minus:E' 'minus' "'minus' needs a mode"
refused 'smin:E %1 %2' 'smin:E %1 %3' "no opcode 'x.vabd' has just 4 operands"
