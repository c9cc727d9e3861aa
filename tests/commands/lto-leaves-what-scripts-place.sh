# needs: riscv64-unknown-elf-nm
cat > main.c <<'END'
int in_ram(int), by_name(int), wrapped(void), replaced(void);
volatile int sink;
int main(void)
{
    asm volatile("la t0, only_in_asm" : : : "t0");
    return in_ram(sink) + by_name(sink) + wrapped() + replaced() != 1 + 2 + 30 + 400 || sink != 0;
}
int __real_wrapped(void);
int __wrap_wrapped(void) { return 10 * __real_wrapped(); }
END
cat > other.c <<'END'
void only_in_asm(void) {}
void handler(void) {}
void (*const vectors[])(void) = { handler };
int by_name(int a) { return a + 2; }
int replacement(void) { return 400; }
END
echo 'int in_ram(int a) { return a + 1; }' > ram.c
echo 'int wrapped(void) { return 3; }' > wrapped.c
echo 'int replaced(void) { return 4; }' > replaced.c
cat > start.s <<'END'
.globl _start
_start: call main
        li a7, 93
        ecall
END
cat > board.ld <<'END'
ENTRY(_start)
SECTIONS {
  .fast 0x20000 : { *ram.o(.text*) *(.text.by_name) }
  .text 0x30000 : { KEEP(*(.*rodata.vectors)) *(.text*) *(.*rodata*) }
  .bss 0x40000 : { *(.*bss*) }
}
END
board="-march=rv32imac -O2 -ffunction-sections -fdata-sections -nostdlib"
rcc $board -flto -c main.c other.c ram.c wrapped.c replaced.c start.s
rcc $board start.o main.o other.o ram.o wrapped.o replaced.o -T board.ld -o image 2> notes \
    -Wl,--gc-sections,--wrap=wrapped,--defsym=replaced=replacement
fails grep -q flto notes
rcc-sim image
riscv64-unknown-elf-nm image > symbols
grep -q '^0002.* in_ram$' symbols
grep -q '^0002.* by_name$' symbols
grep -q ' vectors$' symbols
grep -q ' handler$' symbols
