/* Provokes each kind of trap at each level, and prints what the handlers see.  */
#include "board.h"

enum { USER = 0, SUPERVISOR = 1, MACHINE = 3 };
enum { V = 1, R = 2, W = 4, X = 8, U = 16, A = 64, D = 128 };
enum { MPP = 3 << 11, FS = 3 << 13, MPRV = 1 << 17, SUM = 1 << 18, TVM = 1 << 20, TSR = 1 << 22 };
#define LEVELS (__riscv_xlen == 32 ? 2 : levels)
#define INDEX_BITS (__riscv_xlen == 32 ? 10 : 9)

static __attribute__((aligned(4096))) word tables[4][4096 / sizeof(word)];
static __attribute__((aligned(4096))) volatile uint32_t pages[2][1024];
static int levels;
static word target;
static volatile word result;

static void leave(void) { __asm__ volatile("ecall"); }

/* Calls a function at a level, and comes back at its first trap into machine mode.  */
static void attempt(const char *label, int level, void (*function)(void))
{
    print(label);
    clear_csr(mstatus, MPP);
    set_csr(mstatus, level << 11);
    write_csr(mepc, function);
    __asm__ volatile("csrw mscratch,sp\nlla t0,1f\ncsrw mtvec,t0\nmv ra,%0\nmret\n.balign 4\n1: csrr sp,mscratch"
                     : : "r"(leave)
                     : "ra", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "memory");
    clear_csr(mstatus, MPRV);
    word cause = read_csr(mcause);
    show(": cause", cause);
    show("  from", read_csr(mstatus) >> 11 & 3);
    if (cause == 1 || (cause >= 4 && cause <= 7) || (cause >= 12 && cause <= 15))
        show("  at", read_csr(mtval));
}

static void nothing(void) {}
static void illegal(void) { __asm__ volatile(".2byte 0"); }
static void breakpoint(void) { __asm__ volatile("ebreak"); }
static void load(void) { result = AT(uint32_t, target); }
static void store(void) { AT(uint32_t, target) = 7; }
static void add_atomically(void) { __atomic_fetch_add((uint32_t *)target, 1, __ATOMIC_RELAXED); }
static void run(void) { ((void (*)(void))target)(); }
static void load_as_user(void) { clear_csr(mstatus, MPP); set_csr(mstatus, MPRV); (void)AT(uint32_t, 0x1000); leave(); }
static void machine_register(void) { read_csr(mscratch); }
static void missing_register(void) { read_csr(0x7ff); }
static void write_identity(void) { write_csr(mhartid, 0); }
static void translation(void) { read_csr(satp); }
static void counter(void) { read_csr(cycle); }
static void use_float(void) { __asm__ volatile("fmv.w.x ft0,zero"); }
static void supervisor_return(void) { __asm__ volatile("sret"); }
static void sleep(void) { for (;;) __asm__ volatile("wfi"); }
static void spin(void) { for (;;); }
__attribute__((aligned(4))) static void supervisor_trap(void) { result = read_csr(scause); leave(); }

static void exceptions(void)
{
    attempt("call from machine mode", MACHINE, nothing);
    attempt("call from supervisor mode", SUPERVISOR, nothing);
    attempt("call from user mode", USER, nothing);
    attempt("illegal", USER, illegal);
    attempt("breakpoint", SUPERVISOR, breakpoint);
    attempt("a machine's register", SUPERVISOR, machine_register);
    attempt("no such register", MACHINE, missing_register);
    attempt("read-only register", MACHINE, write_identity);
    attempt("hidden counter", SUPERVISOR, counter);
    write_csr(mcounteren, 1);
    attempt("counter", SUPERVISOR, counter);
    attempt("counter hidden by the supervisor", USER, counter);
    attempt("floats off", MACHINE, use_float);
    set_csr(mstatus, 1 << 13);
    attempt("floats on", USER, use_float);
    show("  state", read_csr(mstatus) & FS);
    set_csr(mstatus, TVM | TSR);
    attempt("trapped translation", SUPERVISOR, translation);
    attempt("trapped return", SUPERVISOR, supervisor_return);
    clear_csr(mstatus, TVM | TSR);
    target = 0x20000;
    attempt("load from nothing", MACHINE, load);
    attempt("store to nothing", MACHINE, store);
    write_csr(stvec, supervisor_trap);
    write_csr(medeleg, 1 << 2);
    attempt("delegated", USER, illegal);
    show("  the supervisor saw", result);
    attempt("not delegated downwards", MACHINE, illegal);
    write_csr(medeleg, 0);
}

static void protection(void)
{
    target = (word)&pages[0][4];
    write_csr(pmpaddr0, target >> 2);
    set_csr(pmpcfg0, 0x11);
    attempt("protected load", USER, load);
    attempt("protected store", USER, store);
    attempt("the machine is exempt", MACHINE, store);
    target += 4;
    attempt("store beside it", USER, store);
    target -= 4;
    attempt("protected store again", USER, store);
    clear_csr(pmpcfg0, 0xff);
}

static void map(int page, int flags)
{
    tables[LEVELS - 1][1] = (word)pages[page] >> 2 | flags;
    __asm__ volatile("sfence.vma" : : : "memory");
}

static void paging(word mode)
{
    for (int level = 0; level < LEVELS - 1; level++)
        tables[level][0] = (word)tables[level + 1] >> 2 | V;
    /* The program stays where it is, in one large page.  */
    int holder = LEVELS == 4, shift = 12 + INDEX_BITS * (LEVELS - 1 - holder);
    tables[holder][0x80000000 >> shift] = 0x80000000 >> 2 | V | R | W | X | A | D;
    write_csr(satp, mode | (word)tables >> 12);
    target = 0x1000;
    pages[0][0] = 1, pages[1][0] = 2;
    map(0, 0);
    attempt("unmapped", SUPERVISOR, load);
    for (int page = 0; page < 2; page++) {
        map(page, V | R);
        attempt("mapped", SUPERVISOR, load);
        show("  read", result);
    }
    show("  marks", tables[LEVELS - 1][1] & 0xff);
    attempt("read-only", SUPERVISOR, store);
    attempt("not executable", SUPERVISOR, run);
    attempt("not the user's", MACHINE, load_as_user);
    map(0, V | R | W | U);
    attempt("the user's", SUPERVISOR, store);
    set_csr(mstatus, SUM);
    attempt("the user's, allowed", SUPERVISOR, add_atomically);
    show("  marks", tables[LEVELS - 1][1] & 0xff);
    clear_csr(mstatus, SUM);
    map(0, V | X);
    attempt("execute-only", SUPERVISOR, load);
    /* The same address runs other code once it is mapped elsewhere, and once the code has changed.  */
    pages[0][0] = 0x00100073, pages[1][0] = 0x00000073;
    __asm__ volatile("fence.i");
    attempt("first code", SUPERVISOR, run);
    map(1, V | X);
    attempt("second code", SUPERVISOR, run);
    pages[1][0] = 0;
    __asm__ volatile("fence.i");
    attempt("changed code", SUPERVISOR, run);
    write_csr(satp, 0);
    for (unsigned index = 0; index < sizeof tables / sizeof(word); index++)
        ((volatile word *)tables)[index] = 0;
}

static void interrupts(void)
{
    AT(uint32_t, CLINT + 0x4000) = AT(uint32_t, CLINT + 0xbff8) + 100;
    write_csr(mie, 1 << 7);
    attempt("timer", SUPERVISOR, sleep);
    AT(uint32_t, CLINT + 0x4000) = AT(uint32_t, CLINT + 0xbff8) + 100;
    attempt("timer in a loop", USER, spin);
    write_csr(mie, 1 << 3 | 1 << 7);
    AT(uint32_t, CLINT) = 1;
    attempt("software before timer", USER, spin);
    AT(uint32_t, CLINT) = 0;

    AT(uint32_t, PLIC + 4 * 10) = 1;
    AT(uint32_t, PLIC + 0x2000) = 1 << 10;
    AT(char, UART + 1) = 1;
    write_csr(mie, 1 << 11);
    attempt("input", SUPERVISOR, sleep);
    show("  source", AT(uint32_t, PLIC + 0x200004));
    show("  byte", AT(char, UART));
    AT(char, UART + 1) = 0;
    AT(uint32_t, PLIC + 0x200004) = 10;

    write_csr(mideleg, 1 << 1);
    write_csr(mie, 1 << 1);
    set_csr(mip, 1 << 1);
    attempt("delegated interrupt", USER, spin);
    show("  the supervisor saw", result);
    write_csr(mie, 0);
}

static volatile int go, total, done;

static void count(void)
{
    for (int turn = 0; turn < 5000; turn++)
        for (int seen = total; !__sync_bool_compare_and_swap(&total, seen, seen + 1);)
            seen = total;
    __sync_fetch_and_add(&done, 1);
}

void start(word hart, const unsigned char *tree)
{
    if (hart) {
        write_csr(mie, 1 << 3);
        while (!go)
            __asm__ volatile("wfi");
        AT(uint32_t, CLINT + 4 * read_csr(mhartid)) = 0;
        return count();
    }
    show("tree", AT(uint32_t, tree));
    write_csr(pmpaddr1, -1);
    write_csr(pmpcfg0, 0x1f00);
    exceptions();
    protection();
#if __riscv_xlen == 32
    paging(1ul << 31);
#else
    for (levels = 3; levels <= 4; levels++)
        paging((levels + 5ul) << 60);
#endif
    interrupts();
    go = 1;
    AT(uint32_t, CLINT + 4) = 1;
    count();
    while (done < 2)
        ;
    show("two harts counted", total);
    finish(9);
}
