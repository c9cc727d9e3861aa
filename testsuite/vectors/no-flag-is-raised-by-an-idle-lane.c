/* { dg-do run } */
/* { dg-options "-march=rv64gcv -mabi=lp64d -O3" } */

__attribute__((noipa)) void invert(float *a, int n) { for (int i = 0; i < n; i++) if (a[i] != 0) a[i] = 1 / a[i]; }
__attribute__((noipa)) int find(const float *a, int n) { for (int i = 0; i < n; i++) if (a[i] > 3) return i; return -1; }

float zeros[40] = {2, 0, 4}, ends_badly[40] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 5, __builtin_nanf("")};

int main(void)
{
    unsigned long flags;
    __asm__ volatile("fsflags zero" : : : "memory");
    invert(zeros, 40);
    int place = find(ends_badly, 40);
    __asm__ volatile("frflags %0" : "=r"(flags) : "r"(place) : "memory");
    return flags != 0 || place != 9 || zeros[2] != 0.25f;
}

/* { dg-final { scan-assembler {vfrdiv\.vf} } } */
