# needs: riscv64-unknown-elf-ld qemu-riscv32
# One function with compressed instructions does not let the linker compress the others.
cat > t.c <<'END'
__attribute__((target("arch=+c"))) int only_if_c(int x) { return x + 1; }
__attribute__((noipa)) int plain(int x) { return x + 2; }
void _start(void) { register int a0 __asm__("a0") = plain(-2); __asm__ volatile("li a7,93; ecall" :: "r"(a0) : "a7"); }
END
rcc -O2 -march=rv32i -nostdlib t.c
qemu-riscv32 -cpu rv32,c=false a.out
