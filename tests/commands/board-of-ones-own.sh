# needs: riscv64-unknown-elf-gcc
. "$(dirname "$0")/../simulator/board.sh"
# As an editor on Windows saves it.
printf '\xef\xbb\xbfboard 1\r\nrom 0x1000 2K # flash\r\nram 0x2000_0000 1K\r\noutput 0x40000000\r\ninput 0x40000004\r\n' > small
printf 'exit 0x40000008\r\nconstant 0x4000000c 0x41\r\ncsr 0x7c1\r\naligned' >> small
cat > t.c <<'END'
#define AT(address) (*(volatile int *)(address))
__asm__(".section .text.startup.first\n.globl _start\n_start: li sp,0x20000400\ncall start\n.text");
__attribute__((noinline)) void poke(int address)
{
    AT(address) = 1;
}
__attribute__((aligned(4))) void handler(void) { for (;;); }
void start(void)
{
    __asm__("csrwi 0x7c1,1");
    AT(0x40000000) = AT(0x4000000c);
    int key = AT(0x40000004);
    if (key == 'h')
        __asm__("csrw mtvec,%0" : : "r"(handler));
    if (key == 'w')
        __asm__("wfi");
    poke(key == 'k' ? 0x200003fc : key == 'r' ? 0x1000 : key == 'm' ? 0x20000002 : 0x20000400);
    AT(0x40000008) = 3;
}
END
origin=0x1000
build 32 t.c t
given() { printf "$1" > input && ends "$2" rcc-sim --machine small t < input > got && test "$(cat got)" = A; }
given k 3
given r 139
grep 'unhandled trap: cannot write address 0x1000,' errors
given m 135
grep 'cannot write misaligned address 0x20000002' errors
given n 139
grep 'cannot write address 0x20000400, at 0x.* (poke+' errors
grep '#0 poke at .*t.c:5' errors
grep '#1 start at .*t.c:17' errors
given h 124
grep -A2 'it was handling a trap: cannot write address 0x20000400' errors | grep '#1 start at .*t.c:17'
given w 124
grep 'an interrupt that cannot come' errors

refused() { printf "$1" > bad && ends 1 rcc-sim --machine bad t && grep "$2" errors; }
refused 'ram 0 1K' "bad:1: a board's file starts with 'board 1'"
refused 'board 2' 'bad:1: this rcc-sim reads version 1, not 2'
refused 'board 1\nram 0 8K\nuart 0x100' 'bad:3: it overlaps what is at 0x0'
refused 'board 1\nram 0 lots' "bad:2: 'lots' is not a number"
refused 'board 1\nram 0 8K 9' "bad:2: '9' is not expected here"
refused 'board 1\nspi 0' "bad:2: a board has nothing called 'spi'"
refused 'board 1\nram 0 1K' "'t' needs memory from 0x1000"
