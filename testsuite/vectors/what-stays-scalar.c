/* Code that must not touch the vector unit, or that lanes would get wrong.  */
/* { dg-options "-march=rv64gcv -mabi=lp64d -O3" } */

int cells[64];
volatile int device[64];

__attribute__((interrupt)) void handler(void) { for (int i = 0; i < 64; i++) cells[i] += i; }

void keeps_length(int n)
{
    __asm__ volatile("vsetivli zero, 4, e32, m1, ta, ma" : : : "vl", "vtype");
    for (int i = 0; i < n; i++)
        cells[i] += i;
}

void by_pragma(int n)
{
#pragma GCC novector
    for (int i = 0; i < n; i++)
        cells[i] += i;
}

void to_device(void) { for (int i = 0; i < 64; i++) device[i] = i; }
void four_to_device(const int *restrict a)
{
    int w = a[0] ^ 5, x = a[1] ^ 5, y = a[2] ^ 5, z = a[3] ^ 5;
    device[0] = w, device[1] = x, device[2] = y, device[3] = z;
}
struct frame { char bytes[40]; };
void frame_to_device(volatile struct frame *to, const struct frame *from) { *to = *from; }
void running(int *a, int n) { for (int i = 1; i < n; i++) a[i] += a[i - 1]; }
float product(const float *a, int n) { float all = 1; for (int i = 0; i < n; i++) all *= a[i]; return all; }

/* { dg-final { scan-assembler-not {\mv[ls]e\d} } } */
