/* A short `memmove` is done in line, whichever way its places overlap. One through a plain pointer may be misaligned. */
/* { dg-do run } */
/* { dg-options "-O2" } */
#define APART __attribute__((noipa))
int words[8] = {0, 1, 2, 3, 4, 5, 6, 7};
_Alignas(8) char bytes[40] = "abcdefghijklmnopqrstuvwxyz";

APART void *up(void) { return __builtin_memmove(words + 1, words, 6 * sizeof(int)); }
APART void down(void) { __builtin_memmove(words, words + 2, 5 * sizeof(int)); }
APART void odd(void) { __builtin_memmove(bytes + 1, bytes, 7); }
APART void anywhere(char *to, const char *from) { __builtin_memmove(to, from, 16); }

int main(void)
{
    if (up() != words + 1 || __builtin_memcmp(words, (int[]){0, 0, 1, 2, 3, 4, 5, 7}, sizeof words))
        return 1;
    down(), odd(), anywhere(bytes + 9, bytes + 10);
    return __builtin_memcmp(words, (int[]){1, 2, 3, 4, 5, 4, 5, 7}, sizeof words)
           || __builtin_strcmp(bytes, "aabcdefgiklmnopqrstuvwxyzz");
}

/* { dg-final { scan-assembler-times {\t(call|tail)\s+memmove} 1 } } */
