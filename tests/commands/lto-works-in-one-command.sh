# needs: riscv64-linux-gnu-gcc qemu-riscv64 riscv64-linux-gnu-nm
echo 'int twice(int); int main(void) { return twice(21) != 42; }' > main.c
echo 'int twice(int x) { return 2 * x; }' > twice.c

# These options of the link also change the code that is compiled.
for options in -static '-static -fpie' '-static -fPIC -fvisibility=hidden' '-static -mcmodel=medany' '-static --coverage'; do
    rcc -march=rv64gc -O2 -flto $options main.c twice.c -o program 2> notes
    test ! -s notes
    qemu-riscv64 program
    riscv64-linux-gnu-nm program > symbols
    fails grep ' twice$' symbols
done
