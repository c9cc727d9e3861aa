# The entry's section has no flags, and the segment's flags are names that nothing defines.
printf '%s\n' '.section .first' '.globl _start' '_start: call main' > start.s
printf '%s\n' 'int unused(void) { return 1; }' 'int main(void) { return 0; }' > main.c
cat > link.ld <<'END'
ENTRY(_start)
PHDRS { text PT_LOAD FLAGS(SHF_ALLOC | SHF_EXECINSTR); }
SECTIONS { . = 0x80000000; .text : { *(.first) *(.text .text.*) } : text }
END
rcc -march=rv32imac -w -ffunction-sections -nostdlib -T link.ld -Wl,--gc-sections start.s main.c
rcc-objdump -d a.out > code
grep '<main>:' code
fails grep unused code
