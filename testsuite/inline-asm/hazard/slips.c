/* { dg-options "-march=rv32imac_zicsr -mabi=ilp32 -O2" } */
__attribute__((interrupt)) void loose(void) {}
__attribute__((interrupt, aligned(4))) void aligned(void) {}
void elsewhere(void), t2(void);

static inline void set_vector(unsigned long address)
{
    asm volatile("csrw stvec, %0" : : "r"(address)); /* { dg-warning "asm-trap-vector" } */
}

void install(void)
{
    asm volatile("csrw mtvec, %0" : : "r"(loose)); /* { dg-warning "asm-trap-vector" } */
    asm volatile("la t0, loose\ncsrw mtvec, t0" ::: "t0"); /* { dg-warning "'loose' may not be" } */
    asm volatile("csrw mtvec, %0" : : "r"((unsigned long)aligned | 1));
    asm volatile("csrw mtvec, %0" : : "r"(elsewhere));
    asm volatile("csrw mscratch, %0" : : "r"(loose));
    set_vector((unsigned long)loose | 1);
    t2();
}

__attribute__((naked)) void leave(void) { asm("j ra"); } /* { dg-warning "asm-jump" } */
__attribute__((naked)) void go_on(void) { asm("j t2"); }

asm(".pushsection .boot\nnop\n.popsection"); /* { dg-warning "'.boot', which is not loaded" } */
asm(".pushsection .start, \"ax\"\nnop\n.popsection\n.pushsection .note.mine\n.word 1\n.popsection");
