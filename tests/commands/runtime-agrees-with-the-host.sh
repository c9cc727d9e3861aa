# needs: cc qemu-riscv32 qemu-riscv64
# agrees PROGRAM ARCH LEVEL OPTION...
agrees() {
    local words=(-w -fno-builtin -ffp-contract=off -frounding-math "-DSCALE=${RCC_RANDOM_SCALE:-4}" "${@:4}" "$(dirname "$0")/../runtime/$1.c" -lm)
    cc "${words[@]}" -o host
    rcc "-march=$2" "$3" --libc=rcc "${words[@]}"
    ./host > expected
    "qemu-riscv${2:2:2}" a.out > printed
    diff expected printed
}

for program in arithmetic text memory exact; do
    agrees $program rv32ec_zmmul -Os
    agrees $program rv32imac -O2
    agrees $program rv32i -O2
done
agrees arithmetic rv64imafc -Os -DROUNDING -DWIDE
agrees text rv64imafc -Os
