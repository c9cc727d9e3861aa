/* { dg-do run } */
/* { dg-additional-options "-msave-restore -save-temps" } */
/* { dg-skip-if "unoptimized code saves its own registers" { *-*-* } { "-O0" } } */
__attribute__((noipa)) long id(long x) { return x; }
__attribute__((noipa)) double half(double x) { return x / 2; }

__attribute__((noipa)) long many(long a, long b, long c, long d, double e)
{
    volatile char buffer[3000];
    long total = 0;
    for (int i = 0; i < 3; i++) {
        buffer[i * 1000] = i;
        total += id(a) * b + id(c) * d + (long)(half(e) + e);
    }
    return total + buffer[2000];
}

int main(void) { return many(1, 2, 3, 4, 8.0) != 80; }
/* { dg-final { scan-assembler {call\s+t0,\s*__riscv_save_} } } */
/* { dg-final { scan-assembler {tail\s+__riscv_restore_} } } */
