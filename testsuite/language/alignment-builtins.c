/* Clang's builtins for alignment keep the type of their argument, and evaluate each argument once.  */
/* { dg-do run } */
/* { dg-options "-std=gnu23 -Wall -Wextra -Wconversion -Werror" } */

_Static_assert(__builtin_align_up(4097, 4096) == 8192 && __builtin_align_down(-3, 8) == -8, "");
_Static_assert(__builtin_is_aligned(48, 16) && !__builtin_is_aligned(48, 32), "");
_Static_assert(_Generic(__builtin_align_up((unsigned char)1, 2), unsigned char: 1, default: 0), "");

_Alignas(64) char area[128];

int main(void)
{
    volatile int sixteen = 16;
    int calls = 0;
    char *inside = __builtin_align_up(area + 1, (calls++, sixteen));
    *inside = 7;
    return area[16] != 7 || calls != 1 || __builtin_align_down(inside + 15, sixteen) != inside
        || !__builtin_is_aligned(area, 64) || __builtin_is_aligned(inside, 2 * sixteen);
}
