echo 'int main(void) { return 0; }' > t.c
fails rcc --target=riscv32be-unknown-elf -c t.c
fails rcc --target=riscv64-linux-musl -c t.c
fails rcc --target=riscv64-linux-android -c t.c
rcc --target=riscv64-linux-musl --sysroot=. -c t.c
rcc --version | grep gcc | grep -E ' 12\.[0-9.]+$'
ln -s "$(command -v rcc)" riscv64-none-elf-gcc
./riscv64-none-elf-gcc --version | grep -E '^riscv64-none-elf-gcc .* 12\.[0-9.]+$'
TMPDIR=/absent rcc -march=rv32imac t.c

# Parts and sums of extensions choose the library.
[ "$(rcc -march=rv32im_zaamo_zalrsc_zca_zcmp -print-multi-directory)" = rv32imac/ilp32 ]
[ "$(rcc -march=rv32i_zmmul -print-multi-directory)" = rv32i/ilp32 ]
rcc -march=help | grep zvkned
for core in sifive-x280 thead-c906 rp2350-hazard3 spacemit-x60 andes-a25; do rcc -mcpu=$core -c t.c; done
rcc -mtune=nuclei-300-series -c t.c
rcc -march=rv32imac --libc=rcc --specs=nano.specs -### t.c -lc_nano 2> commands
fails grep -e 'ld.* -lc_nano' commands
rcc -mcpu=thead-c906 -dM -E t.c | grep __riscv_xtheadba
rcc --define-macro=A=1 --assert=system=board -dN -E t.c | grep -x '#define A'
