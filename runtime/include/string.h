/* Strings and blocks of memory (C23 7.26). */

#ifndef _RCC_LIBC_STRING_H
#define _RCC_LIBC_STRING_H

#include <stddef.h>
#include <sys/cdefs.h>

void *memcpy(void *__restrict, const void *__restrict, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
int memcmp(const void *, const void *, size_t) __RCC_PURE;
void *memchr(const void *, int, size_t) __RCC_PURE;

char *strcpy(char *__restrict, const char *__restrict);
char *strncpy(char *__restrict, const char *__restrict, size_t);
char *strcat(char *__restrict, const char *__restrict);
char *strncat(char *__restrict, const char *__restrict, size_t);
int strcmp(const char *, const char *) __RCC_PURE;
int strncmp(const char *, const char *, size_t) __RCC_PURE;
int strcoll(const char *, const char *) __RCC_PURE;
size_t strxfrm(char *__restrict, const char *__restrict, size_t);
char *strchr(const char *, int) __RCC_PURE;
char *strrchr(const char *, int) __RCC_PURE;
size_t strspn(const char *, const char *) __RCC_PURE;
size_t strcspn(const char *, const char *) __RCC_PURE;
char *strpbrk(const char *, const char *) __RCC_PURE;
char *strstr(const char *, const char *) __RCC_PURE;
char *strtok(char *__restrict, const char *__restrict);
size_t strlen(const char *) __RCC_PURE;
char *strerror(int);

#if __RCC_C23
void *memccpy(void *__restrict, const void *__restrict, int, size_t);
void *memset_explicit(void *, int, size_t);
char *strdup(const char *) __RCC_MALLOC;
char *strndup(const char *, size_t) __RCC_MALLOC;
#endif

#if __RCC_EXTENDED
#include <strings.h>

void *mempcpy(void *__restrict, const void *__restrict, size_t);
void *memrchr(const void *, int, size_t) __RCC_PURE;
void *memmem(const void *, size_t, const void *, size_t) __RCC_PURE;
char *stpcpy(char *__restrict, const char *__restrict);
char *stpncpy(char *__restrict, const char *__restrict, size_t);
size_t strlcpy(char *__restrict, const char *__restrict, size_t);
size_t strlcat(char *__restrict, const char *__restrict, size_t);
size_t strnlen(const char *, size_t) __RCC_PURE;
char *strchrnul(const char *, int) __RCC_PURE;
char *strtok_r(char *__restrict, const char *__restrict, char **__restrict);
char *strsep(char **__restrict, const char *__restrict);
#endif

#endif
