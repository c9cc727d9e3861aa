/* { dg-options "-O0" } */
#include <stdarg.h>
struct odd { char bytes[3]; } odd;
struct later;
int word, size;
long long wide;
float real;
void target(void);

void atomics(void)
{
    __atomic_fetch_add(&word, 1, 0);
    __atomic_fetch_add(word, 1, 0); /* { dg-error {operand type 'int' is incompatible with argument 1 of} } */
    __atomic_fetch_add(&real, 1, 0); /* { dg-error {operand type 'float .**' is incompatible with argument 1} } */
    __atomic_load(&word, &size, 0);
    __atomic_load(&word, &wide, 0); /* { dg-error {'__atomic_load' needs pointers to complete types of one size} } */
    word = __atomic_always_lock_free(4, 0);
    word = __atomic_always_lock_free(size, 0); /* { dg-error {'__atomic_always_lock_free' needs a constant size} } */
}

void numbers(void)
{
    word = __builtin_popcountg(1u) + __builtin_clrsbg(word) + __builtin_isnan(real);
    word = __builtin_popcountg(word); /* { dg-error {'__builtin_popcountg' needs an unsigned integer as argument 1} } */
    word = __builtin_clrsbg(1u); /* { dg-error {'__builtin_clrsbg' needs a signed integer as argument 1} } */
    word = __builtin_isnan(word); /* { dg-error {'__builtin_isnan' is called with a non-floating-point argument} } */
    real = __builtin_complex(real, 1.0); /* { dg-error {'__builtin_complex' needs two operands of one real floating-point type} } */
    word = __builtin_add_overflow(word, 1, &size);
    word = __builtin_add_overflow(real, 1, &size); /* { dg-error {'__builtin_add_overflow' needs integers as its first two arguments} } */
    word = __builtin_add_overflow(word, 1, &real); /* { dg-error {'__builtin_add_overflow' needs a pointer to a modifiable integer, neither} } */
    real = __builtin_tgmath(real); /* { dg-error {too few arguments to function '__builtin_tgmath'} } */
    real = __builtin_assoc_barrier(real, real); /* { dg-error {too many arguments to function '__builtin_assoc_barrier'} } */
    word = __builtin_choose_expr(1, 2, 3);
    word = __builtin_choose_expr(word, 2, 3); /* { dg-error {first argument to '__builtin_choose_expr' is not an integer constant} } */
}

void hints(char *p)
{
    __builtin_prefetch(p, 1, 3);
    __builtin_prefetch(p, word); /* { dg-error {'__builtin_prefetch' needs a constant from 0 to 1 as} } */
    p = __builtin_alloca_with_align(4, 64);
    p = __builtin_alloca_with_align(4, 3); /* { dg-error {'__builtin_alloca_with_align' needs a constant power of 2, of at} } */
    word = __builtin_expect_with_probability(word, 1, real); /* { dg-error {'__builtin_expect_with_probability' needs a constant probability} } */
    __builtin_clear_padding(&odd);
    __builtin_clear_padding(word); /* { dg-error {'__builtin_clear_padding' needs a pointer to a complete type that} } */
    __builtin_call_with_static_chain(word, p); /* { dg-error {'__builtin_call_with_static_chain' needs a call and a pointer} } */
    p = (char *)__builtin_expect; /* { dg-error {built-in function '__builtin_expect' must be directly called} } */
}

void fixed(int n) { va_list list; __builtin_va_start(list, n); } /* { dg-error {'va_start' used in function with fixed arguments} } */

void variable(int n, ...)
{
    va_list list;
    __builtin_va_start(list, n);
    word = __builtin_va_arg(list, int);
    word = __builtin_va_arg(n, int); /* { dg-error {first argument is not an lvalue of type 'va_list'} } */
    __builtin_va_arg(list, struct later); /* { dg-error {second argument to 'va_arg' is of incomplete or array} } */
    word = __builtin_va_arg(list, char); /* { dg-warning {'char' is promoted to 'int' when passed through '.*..*..*.'} } */
}
