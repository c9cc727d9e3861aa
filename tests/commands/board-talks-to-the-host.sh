# needs: riscv64-unknown-elf-gcc
. "$(dirname "$0")/../simulator/board.sh"
cat > mailbox.c <<'END'
#include "board.h"
volatile uint64_t tohost, fromhost, call[4] = { 64, 1, 0, 3 };
static void send(uint64_t command) { for (tohost = command; tohost;); }
void start(word hart, const unsigned char *tree)
{
    send(0x0101ull << 48 | 'a');
    call[2] = (word)"bc\n";
    send((word)call);
    send((fromhost + call[0]) << 1 | 1);
}
END
for xlen in 32 64; do
    build $xlen mailbox.c t
    ends 4 rcc-sim --machine virt t > got
    test "$(cat got)" = abc
done

riscv64-unknown-elf-gcc -O1 -march=rv32imac -mabi=ilp32 --specs=picolibc.specs --oslib=semihost --crt0=semihost \
    -Wl,--defsym=__flash=0x80000000,--defsym=__ram=0x80100000 "$guests/guest.c" -o t
ends 7 rcc-sim --machine virt t print > got
test "$(cat got)" = '0.333 of 2'

# A closed pipe ends a program that would print for ever, and so does a limit.
echo '#include "board.h"
void start(word hart, const unsigned char *tree) { for (;;) print("y\n"); }' > yes.c
build 64 yes.c t
rcc-sim --machine virt t | head -1
test "${PIPESTATUS[0]}" = 141
rcc-sim --machine virt --trace t 2>&1 > /dev/null | head -1
test "${PIPESTATUS[0]}" = 141
ends 124 rcc-sim --machine virt --limit 1000 t > /dev/null
