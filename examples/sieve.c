/* Counts primes.  It needs no C library's headers, so `rcc -S` compiles it with nothing else installed.  */
#include <stdbool.h>
#include <stddef.h>

int printf(const char *format, ...);

enum { LIMIT = 100000 };

static bool is_composite[LIMIT];

static size_t count_primes(void)
{
    size_t count = 0;
    for (size_t number = 2; number < LIMIT; number++) {
        if (is_composite[number])
            continue;
        count++;
        for (size_t multiple = 2 * number; multiple < LIMIT; multiple += number)
            is_composite[multiple] = true;
    }
    return count;
}

int main(void)
{
    printf("%zu primes below %d\n", count_primes(), LIMIT);
    return 0;
}
