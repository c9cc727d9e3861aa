# What the scripts that test boards share.
guests=$(dirname "$0")/../simulator

# build XLEN SOURCE OUTPUT [OPTION...] makes a program that starts at $origin, with _start first.
origin=0x80000000
build() {
    local xlen=$1 source=$2 output=$3 abi=lp64
    shift 3
    [ "$xlen" = 64 ] || abi=ilp32
    echo "ENTRY(_start) SECTIONS { . = $origin; .text : { *(.text.startup.first) *(.text*) } }" > board.ld
    riscv64-unknown-elf-gcc -O1 -g -march="rv${xlen}gc" -mabi=$abi -mcmodel=medany -mno-relax -ffreestanding -nostdlib \
        -Wl,--no-warn-rwx-segments -T board.ld -I"$guests" "$source" -o "$output" "$@"
}

# ends STATUS COMMAND... leaves the command's messages in the file errors.
ends() {
    local expected=$1 status=0
    shift
    "$@" 2> errors || status=$?
    test $status = "$expected"
}
