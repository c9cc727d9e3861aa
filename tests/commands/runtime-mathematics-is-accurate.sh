# needs: cc qemu-riscv32
sources=$(dirname "$0")/../runtime
cc -O1 "$sources/judge.c" -lmpfr -lgmp -lm -o judge
for target in 'rv32imac -O2' 'rv32ec_zmmul -Os' 'rv32i -O2' 'rv32gc -O2'; do
    rcc -march=$target --libc=rcc -fno-builtin "-DSCALE=${RCC_RANDOM_SCALE:-3}" "$sources/functions.c"
    qemu-riscv32 a.out > calls
    ./judge < calls
done

# The judge sees a result that is off: this spoils the low byte of the first.
printf '\x55' | dd of=calls bs=1 seek=50 conv=notrunc
fails ./judge < calls
