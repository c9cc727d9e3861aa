# needs: riscv64-unknown-elf-ld
echo 'const char *volatile shown; void service(void) { shown = "service-password"; }
      void _start(void) { shown = "ready"; }' > strings.c
rcc -march=rv32imac -Os -ffunction-sections -fdata-sections -Wl,--gc-sections -nostdlib strings.c -o image
grep -a ready image
fails grep -a service-password image
