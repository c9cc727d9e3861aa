/* Start-up and output for programs on the virt board, which run the same in QEMU.  */
#include <stdint.h>

typedef unsigned long word;

#define read_csr(name) ({ word value; __asm__ volatile("csrr %0," #name : "=r"(value) : : "memory"); value; })
#define change_csr(how, name, value) __asm__ volatile(#how " " #name ",%0" : : "r"((word)(value)) : "memory")
#define write_csr(name, value) change_csr(csrw, name, value)
#define set_csr(name, value) change_csr(csrs, name, value)
#define clear_csr(name, value) change_csr(csrc, name, value)
#define AT(type, address) (*(volatile type *)(word)(address))

enum { FINISHER = 0x100000, CLINT = 0x2000000, PLIC = 0xc000000, UART = 0x10000000, VIRTIO = 0x10001000 };

static inline void print(const char *text)
{
    for (; *text; text++)
        AT(char, UART) = *text;
}

static inline void show(const char *label, word value)
{
    print(label);
    print(" ");
    for (int shift = __riscv_xlen - 4; shift >= 0; shift -= 4)
        AT(char, UART) = "0123456789abcdef"[value >> shift & 15];
    print("\n");
}

static inline void finish(int status) { AT(uint32_t, FINISHER) = status ? status << 16 | 0x3333 : 0x5555; }

void start(word hart, const unsigned char *tree);
__attribute__((aligned(16))) char stacks[4][4096];
__asm__(".pushsection .text.startup.first,\"ax\"\n.globl _start\n_start: .cfi_startproc\n.cfi_undefined ra\n"
        "lla sp,stacks\naddi t0,a0,1\nslli t0,t0,12\nadd sp,sp,t0\ncall start\n1: j 1b\n.cfi_endproc\n.popsection");
