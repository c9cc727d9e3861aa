/* The string functions of BSD and POSIX. */

#ifndef _RCC_LIBC_STRINGS_H
#define _RCC_LIBC_STRINGS_H

#include <stddef.h>
#include <sys/cdefs.h>

int strcasecmp(const char *, const char *) __RCC_PURE;
int strncasecmp(const char *, const char *, size_t) __RCC_PURE;
int bcmp(const void *, const void *, size_t) __RCC_PURE;
void bcopy(const void *, void *, size_t);
void bzero(void *, size_t);
void explicit_bzero(void *, size_t);
char *index(const char *, int) __RCC_PURE;
char *rindex(const char *, int) __RCC_PURE;
int ffs(int) __RCC_CONST;
int ffsl(long) __RCC_CONST;
int ffsll(long long) __RCC_CONST;

#endif
