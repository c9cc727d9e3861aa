/* A search may be told of more bytes than there are.  */
/* { dg-do run } */
/* { dg-options "-march=rv64gcv -mabi=lp64d -O3" } */
#include <sys/mman.h>

__attribute__((noipa)) int find(const char *a, const char *b, int n)
{
    for (int i = 0; i < n; i++)
        if (a[i] == 0 || b[i] == 0)
            return i;
    return -1;
}

int main(void)
{
    char *page = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *end = page + 4096;
    munmap(end, 4096);
    __builtin_memset(page, 1, 4095);
    return find(end - 40, page, 1000) != 39 || find(page, end - 3, 1000) != 2 || __builtin_strlen(end - 6) != 5;
}
