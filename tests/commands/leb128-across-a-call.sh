# needs: riscv64-linux-gnu-gcc qemu-riscv64
cat > t.s <<'END'
    .globl main
main:
1:  call t0, measure
2:  lbu a0, length
    sub a0, a0, t0
    lla a1, 1b
    add a0, a0, a1
    ret
measure: jr t0
    .section .rodata
length: .uleb128 2b - 1b
END
rcc -static t.s
qemu-riscv64 a.out
