# needs: riscv64-unknown-elf-gcc qemu-system-riscv32 qemu-system-riscv64
. "$(dirname "$0")/../simulator/board.sh"
printf x > input
for xlen in 32 64; do
    build $xlen "$guests/privileged.c" t
    ends 9 timeout 60 qemu-system-riscv$xlen -M virt -smp 2 -bios none -kernel t -display none -nic none -serial stdio \
        < input > expected
    grep 'two harts counted 0*2710' expected
    for way in '' --interpret '--log-commits log'; do
        ends 9 rcc-sim --machine virt --harts 2 --limit 1000000 --profile $way t < input > got
        diff expected got
        # However it is run, it takes the same course.
        test -f profile-$xlen || cp errors profile-$xlen
        diff profile-$xlen errors
    done
done
