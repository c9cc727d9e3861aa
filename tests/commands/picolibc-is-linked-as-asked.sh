# needs: riscv64-unknown-elf-gcc
echo 'const char table[] __attribute__((section(".rodata.vectors"))) = "no-one-refers"; int main(void) { return 0; }' > t.c
rcc -march=rv32imac --oslib=semihost t.c
grep -a no-one-refers a.out
rcc -march=rv32imac --oslib=semihost -Wl,--gc-sections t.c
fails grep -a no-one-refers a.out

ln -s /usr/lib/picolibc/riscv64-unknown-elf root
rcc -march=rv32imac --oslib=semihost --sysroot="$PWD/root" -v t.c 2> log
grep "$PWD/root/lib/rv32imac/ilp32/crt0.o" log
fails grep /usr/lib/picolibc log
