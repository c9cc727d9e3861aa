/* File descriptors and the end of the heap (POSIX). Each function calls its namesake with an underscore. */

#ifndef _RCC_LIBC_UNISTD_H
#define _RCC_LIBC_UNISTD_H

#include <sys/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2

#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
off_t lseek(int, off_t, int);
int close(int);
int isatty(int);
int unlink(const char *);
void *sbrk(ptrdiff_t);
void _exit(int) __RCC_NORETURN;

#endif
