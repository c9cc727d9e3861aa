/* A local table of constants becomes read-only data. One that changes, or whose address is seen, is built as before. */
/* { dg-do run } */
/* { dg-options "-O2 -fno-pie" } */
#define APART __attribute__((noipa))
static const void *seen;
APART int see(const void *table) { int is_new = table != seen; seen = table; return is_new; }

APART int digit(int i) { char digits[] = "0123456789abcdef"; return digits[i]; }
APART int prime(int i) { short primes[7] = {2, 3, 5, 7, 11}; return primes[i]; }
APART const char *name(int i) { struct { char rank; const char *text; } names[] = {{1, "one"}, {2, "two"}}; return names[i].text; }
APART double half(int i) { double halves[] = {0.5, 1.5, 2.5}; return halves[i]; }

APART int marked(int i, int j) { int table[] = {1, 2, 3, 4}; table[i] = 0; return table[j]; }
APART int changed_later(int i) { int table[] = {1, 2, 3, 4}, first = table[i]; table[1] = 7; return first + table[i]; }
APART int changed_sometimes(int i, int c) { int table[] = {1, 2, 3, 4}; if (c) table[1] = 7; return table[i]; }
APART int not_constant(int i) { int table[] = {1, i + 5, 3, 4}; return table[i]; }
APART int shown(int i) { int table[] = {1, 2, 3, 4}; return see(table) + (i ? shown(i - 1) : 0) + table[i]; }

int main(void)
{
    return digit(10) != 'a' || prime(4) != 11 || prime(6) || name(1)[1] != 'w' || half(2) != 2.5 || marked(1, 1) || marked(0, 1) != 2
           || changed_later(1) != 9 || changed_sometimes(1, 0) != 2 || changed_sometimes(1, 1) != 7 || not_constant(1) != 6
           || shown(1) != 5;
}

/* { dg-final { scan-assembler-not {\n(digit|prime|name|half):[^:]*sp} } } */
