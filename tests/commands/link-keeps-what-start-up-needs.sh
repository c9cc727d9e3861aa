# needs: riscv64-unknown-elf-nm
cat > start.s <<'END'
    .globl _start
_start:
    # Relaxed against gp, this would load gp from itself.
    lla gp, __global_pointer$
    lw a0, zero_word
    li a7, 93
    ecall
    .section .rodata.kept, "aR"
kept: .word 1
    .section .rodata.dropped, "a"
dropped: .word 2
    .section .sdata, "aw"
    .skip 64
zero_word: .word 0
END
rcc -march=rv32imac -nostdlib -Wl,--gc-sections start.s -o image
rcc-objdump -d image | grep 'auipc.gp'
rcc-sim image
riscv64-unknown-elf-nm image > symbols
grep ' kept$' symbols
fails grep ' dropped$' symbols
