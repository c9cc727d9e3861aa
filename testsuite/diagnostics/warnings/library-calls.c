/* { dg-options "-O2 -Wall -Wextra -Wformat=2" } */
#include <stddef.h>
int printf(const char *, ...), scanf(const char *, ...);
size_t strftime(char *, size_t, const char *, const void *);
char *strncpy(char *, const char *, size_t);
void *memset(); /* { dg-warning {declaration of built-in function 'memset' without a prototype; expected} } */
void *memcpy(void *, const void *, size_t);
void list(const char *, ...) __attribute__((sentinel));
void by_text(char *) __attribute__((nonnull("a"))); /* { dg-warning {'nonnull' attribute argument is invalid} } */
void by_zero(char *) __attribute__((nonnull(0))); /* { dg-warning {'nonnull' attribute argument value '0' does not refer to} } */
void *resized(int, int) __attribute__((alloc_size(1), alloc_size(2))); /* { dg-warning {'alloc_size' attribute ignored because it conflicts with an earlier} } */
void not_variadic(const char *) __attribute__((format(printf, 1, 2))); /* { dg-warning {'format' attribute cannot be applied to a function that} } */
void stringy(void) __attribute__((nonstring)); /* { dg-warning {'nonstring' attribute does not apply to functions} } */
inline void drop(void *p) { (void)p; }
void *make(void) __attribute__((malloc(drop))); /* { dg-warning {'malloc' attribute ignored with deallocation functions declared 'inline'} } */
void strict(void) __attribute__((aligned(16)));
void strict(void) __attribute__((aligned(8))); /* { dg-warning {ignoring attribute 'aligned' because it conflicts with attribute 'aligned} } */
static const char open_format[2] = "%d";
char source[9], destination[4];

void calls(char *s, int *p, int n)
{
    list("a"); /* { dg-warning {not enough variable arguments to fit a sentinel} } */
    memset(s); /* { dg-warning {too few arguments to built-in function 'memset' expecting 3} } */
    memset(s, 1.0, 4); /* { dg-warning {'memset' argument 2 type is 'double' where 'int' is} } */
    memcpy(s, source, sizeof s); /* { dg-warning {argument to 'sizeof' in 'memcpy' call is the same} } */
    strncpy(s, source, sizeof source); /* { dg-warning {argument to 'sizeof' in 'strncpy' call is the same} } */
    __atomic_store_n(p, 1, __ATOMIC_ACQUIRE); /* { dg-warning {invalid memory model 'memory_order_acquire' for an atomic store} } */
    __atomic_store_n(p, 1, 9); /* { dg-warning {invalid memory model 9 for an atomic operation} } */
    __atomic_compare_exchange_n(p, &n, 1, 0, __ATOMIC_RELAXED, __ATOMIC_SEQ_CST); /* { dg-warning {failure memory model 'memory_order_seq_cst' cannot be stronger than success} } */
    __atomic_compare_exchange_n(p, &n, 1, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
    printf((const char *)L"wide"); /* { dg-warning {format is a wide character string} } */
    printf(open_format, n); /* { dg-warning {unterminated format string} } */ /* { dg-warning {'printf' argument missing terminating nul} } */
    printf("%l"); /* { dg-warning {conversion lacks type at end of format} } */
    printf("%1$m"); /* { dg-warning {operand number specified for '%1\$m', which takes no argument} } */
    scanf("%d", (int *)0); /* { dg-warning {writing through null pointer \(argument 2\)} } */
    scanf("%1$d %1$d", p); /* { dg-warning {format argument 1 used more than once in scanf} } */
    scanf("%2$d", p, p); /* { dg-warning {unused arguments in '\$'-style format} } */
    strftime(destination, 4, s, p); /* { dg-warning {format not a string literal, format string not checked} } */
}

void in_register(register int n, ...) { __builtin_va_list list; __builtin_va_start(list, n); } /* { dg-warning {undefined behavior when second parameter of 'va_start' is declared} } */
