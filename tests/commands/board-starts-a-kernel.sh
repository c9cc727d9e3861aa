# needs: riscv64-unknown-elf-gcc qemu-system-riscv64
. "$(dirname "$0")/../simulator/board.sh"
cat > kernel.c <<'END'
#include "board.h"
static word big_endian(const unsigned char *bytes, int size) { return size ? big_endian(bytes, size - 1) << 8 | bytes[size - 1] : 0; }
static int is_same(const char *a, const char *b) { return *a == *b && (!*a || is_same(a + 1, b + 1)); }
static const unsigned char *property(const unsigned char *tree, const char *name)
{
    const char *names = (const char *)tree + big_endian(tree + 12, 4);
    for (const unsigned char *at = tree + big_endian(tree + 8, 4);; at += 4)
        if (big_endian(at, 4) == 3 && big_endian(at + 8, 4) < 4096 && is_same(names + big_endian(at + 8, 4), name))
            return at + 12;
}
static struct { uint64_t address; uint32_t size; uint16_t flags, next; } buffers[4];
static volatile uint16_t requests[8], replies[20];
static volatile struct { uint32_t kind, reserved; uint64_t sector; char data[512], status; } request = { .sector = 1, .status = 9 };
static void read_disk(void)
{
    buffers[0] = (typeof(*buffers)){ (word)&request, 16, 1, 1 };
    buffers[1] = (typeof(*buffers)){ (word)request.data, 512, 3, 2 };
    buffers[2] = (typeof(*buffers)){ (word)&request.status, 1, 2, 0 };
    requests[1] = 1;
    word settings[][2] = { { 0x38, 4 }, { 0x80, (word)buffers }, { 0x90, (word)requests }, { 0xa0, (word)replies }, { 0x44, 1 }, { 0x50, 0 } };
    for (int index = 0; index < 6; index++)
        __atomic_store_n(&AT(uint32_t, VIRTIO + settings[index][0]), settings[index][1], __ATOMIC_SEQ_CST);
    print(replies[1] == 1 && request.status == 0 ? (const char *)request.data : "no reply");
}
void start(word hart, const unsigned char *tree)
{
    print((const char *)property(tree, "bootargs"));
    print((const char *)big_endian(property(tree, "linux,initrd-start"), 8));
    read_disk();
    __asm__ volatile("li a7,8\necall");
}
END
origin=0x80200000
build 64 kernel.c kernel
riscv64-unknown-elf-objcopy -O binary kernel Image
printf ', an initrd' > initrd
printf '%512s and a disk\n\0%499s' '' '' > disk
for kernel in kernel Image; do
    rcc-sim --machine virt --kernel $kernel --initrd initrd --append 'a line' --drive disk --limit 100000000 > got < /dev/null
    grep 'Domain0 Next Address *: 0x0000000080200000' got
    grep 'a line, an initrd and a disk' got
done
ends 1 rcc-sim --machine virt --memory 2M --kernel Image
grep "'Image' needs memory from 0x80200000" errors
