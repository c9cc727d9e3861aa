# needs: riscv64-unknown-elf-ar
# Debian's picolibc has such a libm.a.
echo 'static int unused;' > empty.c
echo 'void _start(void) {}' > start.c
rcc -O2 -march=rv64imac -c empty.c
riscv64-unknown-elf-ar rcs libempty.a empty.o
rcc -march=rv32imac -nostdlib start.c -L. -lempty
