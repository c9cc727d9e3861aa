/* Opening files (POSIX), with newlib's flags. */

#ifndef _RCC_LIBC_FCNTL_H
#define _RCC_LIBC_FCNTL_H

#include <sys/stat.h>

#define O_RDONLY 0
#define O_WRONLY 1
#define O_RDWR 2
#define O_ACCMODE 3
#define O_APPEND 0x8
#define O_CREAT 0x200
#define O_TRUNC 0x400
#define O_EXCL 0x800

int open(const char *, int, ...);

#endif
