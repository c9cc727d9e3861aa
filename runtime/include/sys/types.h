/* The types of POSIX, as wide as newlib's, whose retargeting functions use them. */

#ifndef _RCC_LIBC_SYS_TYPES_H
#define _RCC_LIBC_SYS_TYPES_H

#include <stddef.h>
#include <stdint.h>
#include <sys/cdefs.h>

typedef __PTRDIFF_TYPE__ ssize_t;
typedef long off_t, blksize_t, blkcnt_t, suseconds_t;
typedef unsigned long clock_t, useconds_t;
typedef __INT64_TYPE__ time_t;
typedef int pid_t, clockid_t;
typedef __UINT32_TYPE__ mode_t;
typedef short dev_t;
typedef unsigned short ino_t, nlink_t, uid_t, gid_t;
typedef char *caddr_t;
typedef unsigned char u_char;
typedef unsigned short u_short;
typedef unsigned int u_int;
typedef unsigned long u_long;

#endif
