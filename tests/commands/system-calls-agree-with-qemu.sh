# needs: riscv64-linux-gnu-gcc riscv64-unknown-elf-gcc qemu-riscv64 qemu-system-riscv32
. "$(dirname "$0")/../simulator/board.sh"
riscv64-linux-gnu-gcc -O1 -w -static "$guests/system-calls.c" -o t
ends 143 qemu-riscv64 t > expected
ends 143 rcc-sim --allow . t > got
diff expected got
rcc-sim t endless | head -1
test "${PIPESTATUS[0]}" = 141

riscv64-unknown-elf-gcc -O1 -march=rv32imac -mabi=ilp32 --specs=picolibc.specs --oslib=semihost --crt0=semihost \
    -Wl,--defsym=__flash=0x80000000,--defsym=__ram=0x80100000 "$guests/semihosting.c" -o t
timeout 60 qemu-system-riscv32 -M virt -bios none -kernel t -display none -nic none -semihosting 2> expected
for board in '' '--machine virt'; do
    rcc-sim $board --allow . t > got
    diff expected got
done
