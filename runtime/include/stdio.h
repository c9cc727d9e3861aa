/* Input and output (C23 7.23). Streams have no buffers. */

#ifndef _RCC_LIBC_STDIO_H
#define _RCC_LIBC_STDIO_H

#include <stddef.h>
#include <sys/cdefs.h>

typedef struct __rcc_file FILE;
typedef long fpos_t;

#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2
#define BUFSIZ 256
#define EOF (-1)
#define FOPEN_MAX 11
#define FILENAME_MAX 1024
#define L_tmpnam 16
#define TMP_MAX 10000
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

extern FILE __rcc_stdin, __rcc_stdout, __rcc_stderr;
#define stdin (&__rcc_stdin)
#define stdout (&__rcc_stdout)
#define stderr (&__rcc_stderr)

int remove(const char *);
int rename(const char *, const char *);
FILE *tmpfile(void);
char *tmpnam(char *);
int fclose(FILE *);
int fflush(FILE *);
FILE *fopen(const char *__restrict, const char *__restrict);
FILE *freopen(const char *__restrict, const char *__restrict, FILE *__restrict);
void setbuf(FILE *__restrict, char *__restrict);
int setvbuf(FILE *__restrict, char *__restrict, int, size_t);

int printf(const char *__restrict, ...) __RCC_PRINTF(1, 2);
int fprintf(FILE *__restrict, const char *__restrict, ...) __RCC_PRINTF(2, 3);
int sprintf(char *__restrict, const char *__restrict, ...) __RCC_PRINTF(2, 3);
int vprintf(const char *__restrict, __builtin_va_list) __RCC_PRINTF(1, 0);
int vfprintf(FILE *__restrict, const char *__restrict, __builtin_va_list) __RCC_PRINTF(2, 0);
int vsprintf(char *__restrict, const char *__restrict, __builtin_va_list) __RCC_PRINTF(2, 0);
int scanf(const char *__restrict, ...) __RCC_SCANF(1, 2);
int fscanf(FILE *__restrict, const char *__restrict, ...) __RCC_SCANF(2, 3);
int sscanf(const char *__restrict, const char *__restrict, ...) __RCC_SCANF(2, 3);

int fgetc(FILE *);
int getc(FILE *);
int getchar(void);
int ungetc(int, FILE *);
char *fgets(char *__restrict, int, FILE *__restrict);
size_t fread(void *__restrict, size_t, size_t, FILE *__restrict);
int fputc(int, FILE *);
int putc(int, FILE *);
int putchar(int);
int fputs(const char *__restrict, FILE *__restrict);
int puts(const char *);
size_t fwrite(const void *__restrict, size_t, size_t, FILE *__restrict);

int fgetpos(FILE *__restrict, fpos_t *__restrict);
int fseek(FILE *, long, int);
int fsetpos(FILE *, const fpos_t *);
long ftell(FILE *);
void rewind(FILE *);
void clearerr(FILE *);
int feof(FILE *);
int ferror(FILE *);
void perror(const char *);

#if __RCC_C99
int snprintf(char *__restrict, size_t, const char *__restrict, ...) __RCC_PRINTF(3, 4);
int vsnprintf(char *__restrict, size_t, const char *__restrict, __builtin_va_list) __RCC_PRINTF(3, 0);
int vscanf(const char *__restrict, __builtin_va_list) __RCC_SCANF(1, 0);
int vfscanf(FILE *__restrict, const char *__restrict, __builtin_va_list) __RCC_SCANF(2, 0);
int vsscanf(const char *__restrict, const char *__restrict, __builtin_va_list) __RCC_SCANF(2, 0);
#endif

#if __RCC_EXTENDED
#include <stdarg.h>
#include <sys/types.h>

FILE *fdopen(int, const char *);
int fileno(FILE *);
int asprintf(char **__restrict, const char *__restrict, ...) __RCC_PRINTF(2, 3);
int vasprintf(char **__restrict, const char *__restrict, __builtin_va_list) __RCC_PRINTF(2, 0);

/* Newlib's names for the functions without floating point. Here every one has only what its formats need. */
#define iprintf printf
#define fiprintf fprintf
#define siprintf sprintf
#define sniprintf snprintf
#define viprintf vprintf
#define vfiprintf vfprintf
#define vsniprintf vsnprintf
#define siscanf sscanf
#endif

/* Older programs have a getline of their own, so this one must be asked for. */
#if defined _POSIX_C_SOURCE || defined _GNU_SOURCE || defined _DEFAULT_SOURCE
ssize_t getdelim(char **__restrict, size_t *__restrict, int, FILE *__restrict);
ssize_t getline(char **__restrict, size_t *__restrict, FILE *__restrict);
#endif

#endif
