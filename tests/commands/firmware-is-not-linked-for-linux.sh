# needs: riscv64-unknown-elf-gcc riscv64-linux-gnu-gcc
echo 'int count; void _start(void) { for (;;) *(volatile char *)0x10000000 = count; }' > boot.c
echo 'MEMORY { ram (rwx) : ORIGIN = 0x80000000, LENGTH = 1M } SECTIONS { .text : { *(.text*) } > ram }' > boot.ld
target='-march=rv64gc -mabi=lp64d -mcmodel=medany -O2'
starts_with_code() {
    riscv64-unknown-elf-nm boot | grep '^0*80000000 T _start'
    fails grep -a 'ld-linux\|gnu.build-id\|\.got' boot
}
rcc $target -ffreestanding -nostdlib -T boot.ld boot.c -o boot
starts_with_code
rcc $target -c boot.c
for placing in '-nostdlib -T boot.ld' '-nostartfiles -Wl,-T,boot.ld' '-nostdlib -Wl,-Ttext=0x80000000'; do
    rcc $target $placing boot.o -o boot
    starts_with_code
done

# A script that only adds to the linker's own is for a Linux program.
echo 'SECTIONS { .mine : { *(.mine) } } INSERT AFTER .data;' > more.ld
echo 'int main(void) { return 0; }' > main.c
rcc -T more.ld main.c
grep -a ld-linux a.out
