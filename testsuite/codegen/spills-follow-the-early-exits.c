/* An argument that must outlive a call is stored only on the way to that call, and is still there afterwards. */
/* { dg-do run } */
/* { dg-options "-O2" } */
__attribute__((noipa)) void work(int n) { asm volatile("li a1,0; li a2,0" ::: "a1", "a2"); }

__attribute__((noipa)) int fetch(int *entry, int key, int *misses)
{
    if (!entry)
        return -1;
    if (*entry == key)
        return key;
    work(1), work(key);
    ++*misses;
    return *entry;
}

int main(void)
{
    int entry = 5, misses = 0;
    return fetch(0, 1, 0) != -1 || fetch(&entry, 5, 0) != 5 || fetch(&entry, 6, &misses) != 5 || misses != 1;
}

/* { dg-final { scan-assembler-not {fetch:[^:]*sp,[^:]*\sbeqz\s+a0} } } */
