/* Unicode characters (C23 7.30). */

#ifndef _RCC_LIBC_UCHAR_H
#define _RCC_LIBC_UCHAR_H

#include <stddef.h>
#include <sys/wide.h>

typedef __CHAR16_TYPE__ char16_t;
typedef __CHAR32_TYPE__ char32_t;
#if defined __STDC_VERSION__ && __STDC_VERSION__ > 201710L
typedef unsigned char char8_t;
#endif

size_t mbrtoc16(char16_t *__restrict, const char *__restrict, size_t, mbstate_t *__restrict);
size_t mbrtoc32(char32_t *__restrict, const char *__restrict, size_t, mbstate_t *__restrict);
size_t c16rtomb(char *__restrict, char16_t, mbstate_t *__restrict);
size_t c32rtomb(char *__restrict, char32_t, mbstate_t *__restrict);

#endif
