/* Runs a picolibc program under qemu-user, on any RISC-V ABI: start-up, thread-local storage,
   heap, output and exit through Linux system calls.  What a program may define itself is weak.  */

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#define WEAK __attribute__((weak))

#ifdef __riscv_32e
#define CALL_NUMBER "t0"
#else
#define CALL_NUMBER "a7"
#endif

enum { WRITE = 64, EXIT = 93, TLS_SEGMENT = 7, TLS_BIAS = 0x800 };

extern int main(int, char **, char **);
extern void __libc_init_array(void);

static long system_call(long number, long first, long second, long third)
{
    register long call __asm__(CALL_NUMBER) = number, a0 __asm__("a0") = first;
    register long a1 __asm__("a1") = second, a2 __asm__("a2") = third;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(call), "r"(a1), "r"(a2) : "memory");
    return a0;
}

WEAK void _exit(int status)
{
    for (;;)
        system_call(EXIT, status, 0, 0);
}

WEAK int getpid(void) { return 1; }
WEAK int kill(int pid, int signal) { _exit(128 + signal); }

WEAK int gettimeofday(struct timeval *now, void *zone)
{
    *now = (struct timeval){0};
    return 0;
}

static int put(char c, FILE *file)
{
    system_call(WRITE, 1, (long)&c, 1);
    return (unsigned char)c;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
WEAK FILE *const stdin = &console, *const stdout = &console, *const stderr = &console;

WEAK void *sbrk(ptrdiff_t growth)
{
    static _Alignas(16) char heap[64 << 20];
    static size_t used;
    if (used + growth > sizeof heap) {
        errno = ENOMEM;
        return (void *)-1;
    }
    used += growth;
    return heap + used - growth;
}

/* The second word of INDEX is a variable's offset in the only module, less the psABI's bias.  */
WEAK void *__tls_get_addr(const uintptr_t *index)
{
    return (char *)__builtin_thread_pointer() + (index[1] + TLS_BIAS);
}

/* An ELF program header.  */
struct segment {
    uint32_t type;
#if __riscv_xlen == 64
    uint32_t flags;
#endif
    uintptr_t offset, address, physical_address, file_size, memory_size;
#if __riscv_xlen == 32
    uint32_t flags;
#endif
    uintptr_t alignment;
};

/* The program's own ELF header, placed by the linker.  */
extern const struct {
    char identity[24];
    uintptr_t entry, segments_offset, sections_offset;
    uint32_t flags;
    uint16_t size, segment_size, segment_count;
} __ehdr_start;

static const struct segment *thread_image(void)
{
    static const struct segment none = {.alignment = 1};
    const struct segment *segments = (const void *)((uintptr_t)&__ehdr_start + __ehdr_start.segments_offset);
    for (int i = 0; i < __ehdr_start.segment_count; i++)
        if (segments[i].type == TLS_SEGMENT)
            return &segments[i];
    return &none;
}

__attribute__((used)) static void start_program(long *stack)
{
    const struct segment *image = thread_image();
    char room[image->memory_size + image->alignment];
    /* Volatile, or the loop would become calls to functions that a test may have replaced.  */
    volatile char *storage = room + (-(uintptr_t)room & (image->alignment - 1));
    for (uintptr_t i = 0; i < image->memory_size; i++)
        storage[i] = i < image->file_size ? ((const char *)image->address)[i] : 0;
    __asm__ volatile("mv tp, %0" : : "r"(storage) : "memory");

    char **arguments = (char **)(stack + 1);
    __libc_init_array();
    exit(main(stack[0], arguments, arguments + stack[0] + 1));
}

__asm__(".pushsection .text\n.globl _start\n_start:\n"
        ".option push\n.option norelax\nla gp, __global_pointer$\n.option pop\n"
        "mv a0, sp\ntail start_program\n.popsection\n");
