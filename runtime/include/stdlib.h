/* General utilities (C23 7.24). */

#ifndef _RCC_LIBC_STDLIB_H
#define _RCC_LIBC_STDLIB_H

#include <stddef.h>
#include <sys/cdefs.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 0x7fffffff
#define MB_CUR_MAX ((size_t)1)

typedef struct {
    int quot, rem;
} div_t;

typedef struct {
    long quot, rem;
} ldiv_t;

double atof(const char *);
int atoi(const char *);
long atol(const char *);
double strtod(const char *__restrict, char **__restrict);
long strtol(const char *__restrict, char **__restrict, int);
unsigned long strtoul(const char *__restrict, char **__restrict, int);

int rand(void);
void srand(unsigned);

void *malloc(size_t) __RCC_MALLOC __attribute__((__alloc_size__(1)));
void *calloc(size_t, size_t) __RCC_MALLOC __attribute__((__alloc_size__(1, 2)));
void *realloc(void *, size_t) __attribute__((__alloc_size__(2)));
void free(void *);

void abort(void) __RCC_NORETURN;
int atexit(void (*)(void));
void exit(int) __RCC_NORETURN;
void _Exit(int) __RCC_NORETURN;
char *getenv(const char *);
int system(const char *);

void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));

int abs(int) __RCC_CONST;
long labs(long) __RCC_CONST;
div_t div(int, int) __RCC_CONST;
ldiv_t ldiv(long, long) __RCC_CONST;

int mblen(const char *, size_t);
int mbtowc(wchar_t *__restrict, const char *__restrict, size_t);
int wctomb(char *, wchar_t);
size_t mbstowcs(wchar_t *__restrict, const char *__restrict, size_t);
size_t wcstombs(char *__restrict, const wchar_t *__restrict, size_t);

#if __RCC_C99
typedef struct {
    long long quot, rem;
} lldiv_t;

long long atoll(const char *);
float strtof(const char *__restrict, char **__restrict);
long double strtold(const char *__restrict, char **__restrict);
long long strtoll(const char *__restrict, char **__restrict, int);
unsigned long long strtoull(const char *__restrict, char **__restrict, int);
long long llabs(long long) __RCC_CONST;
lldiv_t lldiv(long long, long long) __RCC_CONST;
void *aligned_alloc(size_t, size_t) __RCC_MALLOC __attribute__((__alloc_size__(2)));
int at_quick_exit(void (*)(void));
void quick_exit(int) __RCC_NORETURN;
#endif

#if __RCC_EXTENDED
#include <alloca.h>

int posix_memalign(void **, size_t, size_t);
void *memalign(size_t, size_t) __RCC_MALLOC;
void *reallocarray(void *, size_t, size_t);
char *itoa(int, char *, int);
char *utoa(unsigned, char *, int);
int rand_r(unsigned *);
long random(void);
void srandom(unsigned);
#endif

#endif
