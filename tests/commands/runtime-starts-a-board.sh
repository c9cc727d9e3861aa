# needs: qemu-system-riscv32
# From reset, with memory that holds rubbish: the data is copied, the zeros are cleared, and the floating-point unit is on.
cat > reset.c <<'END'
#include <stdatomic.h>
#include <stdio.h>
char word[] = "seven", zeros[11];
volatile float half = 0.5f;
_Thread_local short local = 3;
_Atomic long long total;
__attribute__((section(".noinit"))) int starts;
void _start(void);
int main(void)
{
    printf("%s %d %g %d %lld\n", word, zeros[10], half * 3, local, ++total);
    word[4] = zeros[10] = 'x', local++;
    if (!starts++)
        _start();
}
END
memory=-Wl,--defsym=__flash=0x80000000,--defsym=__ram=0x80100000,--defsym=__ram_size=0x10000
printf 'seven 0 1.5 3 1\nseven 0 1.5 3 1\n' > expected
for level in -Os -O2; do
    rcc -march=rv32gc $level --libc=rcc $memory reset.c
    timeout 60 qemu-system-riscv32 -M virt -display none -serial none -bios a.out -semihosting < /dev/null > printed 2>&1
    diff expected printed
    rcc-sim --machine virt a.out > printed
    diff expected printed
done
