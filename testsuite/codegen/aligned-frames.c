/* Objects aligned beyond the stack, with and without alloca, beside arguments that come and go on the stack. */
/* { dg-do run } */
#define TEN(x) x, x, x, x, x, x, x, x, x, x
typedef __UINTPTR_TYPE__ uintptr;

__attribute__((noipa)) void check(void *p, uintptr alignment, int a, int b, int c, int d, int e, int f, int g, int h,
                                  int i, int j)
{
    if ((uintptr)p % alignment || a + j != 2 * a)
        __builtin_abort();
    __builtin_memset(p, 0xff, 16);
}

__attribute__((noipa)) int fixed(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j)
{
    _Alignas(64) char small[16];
    _Alignas(8192) char large[16];
    check(small, 64, TEN(i));
    check(large, 8192, TEN(j));
    return a + j + small[0] - large[15];
}

__attribute__((noipa)) int dynamic(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j)
{
    _Alignas(256) char object[16];
    int total = 0;
    for (int n = 16; n < 16 + a; n++) {
        char array[n];
        check(array, 1, TEN(n));
        check(object, 256, TEN(j));
        total += array[0] == object[0];
    }
    return total + j;
}

int main(void) { return fixed(TEN(3)) != 6 || dynamic(TEN(5)) != 10; }
