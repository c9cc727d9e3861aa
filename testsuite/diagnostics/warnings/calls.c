/* { dg-options "-O0 -Wall -Wextra" } */
#include <stdarg.h>
#include <stddef.h>
void *memset(void *, int, size_t), *memcpy(void *, const void *, size_t), *malloc(size_t), *calloc(size_t, size_t);
void need(char *, char *) __attribute__((nonnull(1)));
void (*need_indirectly)(char *) __attribute__((nonnull));
void list(const char *, ...) __attribute__((sentinel));
void copy(char *restrict, const char *restrict);
void least(int[static 1]);
int abs(int), table[8];
struct pair { int first, second; };
#define NONE 0

void nulls(char *p)
{
    need(NULL, p); /* { dg-warning "Wnonnull" } */
    need(p, NULL);
    need_indirectly(0); /* { dg-warning "Wnonnull" } */
    least(0); /* { dg-warning "Wnonnull" } */
    memcpy(p, 0, 4); /* { dg-warning "Wnonnull" } */
    list("a", "b"); /* { dg-warning "Wformat" } */
    list("a", 0); /* { dg-warning "Wformat" } */
    list("a", NULL);
    copy(p, p); /* { dg-warning "Wrestrict" } */
    copy(p, p + 8);
}

void sizes(struct pair *p, char **text, int n)
{
    memset(p, 0, sizeof p); /* { dg-warning "Wsizeof-pointer-memaccess" } */
    memcpy(p, table, sizeof(struct pair *)); /* { dg-warning "Wsizeof-pointer-memaccess" } */
    memset(p, 0, sizeof *p);
    memcpy(*text, text, sizeof(char *));
    memset(p, n, 0); /* { dg-warning "Wmemset-transposed-args" } */
    memset(p, n, NONE);
    memset(table, 0, 8); /* { dg-warning "Wmemset-elt-size" } */
    memset(table, 0, sizeof table);
}

struct pair *small(void) { return malloc(sizeof(int)); } /* { dg-warning "Walloc-size" } */
struct pair *enough(void) { return malloc(sizeof(struct pair)); }
int *transposed(int n) { return calloc(sizeof(int), n); } /* { dg-warning "Wcalloc-transposed-args" } */
int *ordered(int n) { return calloc(n, sizeof(int)); }
int wide(long long x) { return abs(x); } /* { dg-warning "Wabsolute-value" } */
int natural(unsigned x) { return abs(x); } /* { dg-warning "Wabsolute-value" } */
int real(double x) { return abs(x); } /* { dg-warning "Wabsolute-value" } */
int suited(short x) { return abs(x); }
int released(int *p) { return __atomic_load_n(p, __ATOMIC_RELEASE); } /* { dg-warning "Winvalid-memory-model" } */
int acquired(int *p) { return __atomic_load_n(p, __ATOMIC_ACQUIRE); }

int start(int first, int last, ...)
{
    va_list arguments;
    va_start(arguments, first); /* { dg-warning "Wvarargs" } */
    va_end(arguments);
    va_start(arguments, last);
    va_end(arguments);
    return first;
}
