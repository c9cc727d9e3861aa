/* Zcmp saves and restores with one instruction each. The offsets are those of its specification, and of Clang 19.  */
/* { dg-do run } */
/* { dg-options "-Os -march=rv32imac_zcmp -mabi=ilp32 -funwind-tables -save-temps" } */
__attribute__((noipa)) int id(int x) { return x; }
__attribute__((noipa)) int three(int a, int b, int c) { return id(a) * id(b) + id(c); }
__attribute__((noipa)) int last(int a) { return id(id(a) + a); }

__attribute__((noipa)) int eleven(void)
{
    asm volatile("li s0, 0; li s5, 0; li s10, 0" : : : "s0", "s5", "s10");
    return 1;
}

__attribute__((noipa)) int large(int x)
{
    volatile char buffer[5000];
    buffer[4999] = id(x);
    return id(x) + buffer[4999];
}

int main(void)
{
    int total = 0;
    for (int i = 1; i <= 3; i++)
        total += three(i, 2, 3) + last(i) + eleven() + large(i);
    return total != 48;
}
/* { dg-final { scan-assembler {cm\.push\s+\{ra,s0\},-16\s+\.cfi_def_cfa_offset 16\s+\.cfi_offset 8, -4\s+\.cfi_offset 1, -8} } } */
/* { dg-final { scan-assembler {cm\.popret\s+\{ra,s0-s11\},64} } } */
/* { dg-final { scan-assembler {cm\.pop\s} } } */
