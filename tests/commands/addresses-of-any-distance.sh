# needs: qemu-riscv64 riscv64-linux-gnu-ld ld.lld-19
cat > t.c <<'END'
int table[3] = {5, 6, 7};
extern int absent __attribute__((weak));
__attribute__((section(".far"), noinline)) int pick(int k)
{
    switch (k) { case 0: return table[0]; case 1: return table[k] * 2; case 2: return k << 4; case 3: return ~k;
                 case 4: return table[2] + k; case 5: return 9 / table[1]; default: return !&absent; }
}
void _start(void)
{
    volatile int k = 4;
    volatile double half = 0.51;
    register long status __asm__("a0") = pick(k) + pick(k + 9) + (int)(half * 20.3);
    __asm__ volatile("li a7, 93; ecall" :: "r"(status));
}
END
echo 'SECTIONS { .text 0x10000 : { *(.text*) } .far 0x300000000 : { *(.far) } .data 0x600000000 : { *(.*data*) } }' > far.ld
for level in 0 2 z; do
    rcc -O$level -fverify-rtl -mcmodel=large -nostdlib -T far.ld t.c -o far
    status=0
    qemu-riscv64 far || status=$?
    [ $status = 22 ]
done
fails rcc -mcmodel=large -fPIC -c t.c
fails rcc -mcmodel=large -march=rv32i -c t.c

echo '__thread int depth = 40; int main(int count, char **words) { return depth += count + 1; }' > thread.c
rcc -O2 -fPIC -mtls-dialect=desc -c thread.c
rcc-objdump -dr thread.o | grep R_RISCV_TLSDESC_CALL
rcc -static -fuse-ld=lld thread.o -o thread
status=0
qemu-riscv64 thread || status=$?
[ $status = 42 ]
