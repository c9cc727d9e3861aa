/* Wide strings (C23 7.31). Each byte is the wide character of the same number. There are no wide streams. */

#ifndef _RCC_LIBC_WCHAR_H
#define _RCC_LIBC_WCHAR_H

#include <stddef.h>
#include <sys/wide.h>

#ifndef WCHAR_MAX
#define WCHAR_MAX __WCHAR_MAX__
#define WCHAR_MIN __WCHAR_MIN__
#endif

wchar_t *wmemcpy(wchar_t *__restrict, const wchar_t *__restrict, size_t);
wchar_t *wmemmove(wchar_t *, const wchar_t *, size_t);
wchar_t *wmemset(wchar_t *, wchar_t, size_t);
int wmemcmp(const wchar_t *, const wchar_t *, size_t) __RCC_PURE;
wchar_t *wmemchr(const wchar_t *, wchar_t, size_t) __RCC_PURE;
wchar_t *wcscpy(wchar_t *__restrict, const wchar_t *__restrict);
wchar_t *wcsncpy(wchar_t *__restrict, const wchar_t *__restrict, size_t);
wchar_t *wcscat(wchar_t *__restrict, const wchar_t *__restrict);
wchar_t *wcsncat(wchar_t *__restrict, const wchar_t *__restrict, size_t);
int wcscmp(const wchar_t *, const wchar_t *) __RCC_PURE;
int wcsncmp(const wchar_t *, const wchar_t *, size_t) __RCC_PURE;
wchar_t *wcschr(const wchar_t *, wchar_t) __RCC_PURE;
wchar_t *wcsrchr(const wchar_t *, wchar_t) __RCC_PURE;
size_t wcsspn(const wchar_t *, const wchar_t *) __RCC_PURE;
size_t wcscspn(const wchar_t *, const wchar_t *) __RCC_PURE;
wchar_t *wcspbrk(const wchar_t *, const wchar_t *) __RCC_PURE;
wchar_t *wcsstr(const wchar_t *, const wchar_t *) __RCC_PURE;
size_t wcslen(const wchar_t *) __RCC_PURE;

int wcscoll(const wchar_t *, const wchar_t *) __RCC_PURE;
size_t wcsxfrm(wchar_t *__restrict, const wchar_t *__restrict, size_t);
wchar_t *wcstok(wchar_t *__restrict, const wchar_t *__restrict, wchar_t **__restrict);

wint_t btowc(int);
int wctob(wint_t);
int mbsinit(const mbstate_t *);
size_t mbrlen(const char *__restrict, size_t, mbstate_t *__restrict);
size_t mbrtowc(wchar_t *__restrict, const char *__restrict, size_t, mbstate_t *__restrict);
size_t mbsrtowcs(wchar_t *__restrict, const char **__restrict, size_t, mbstate_t *__restrict);
size_t wcsrtombs(char *__restrict, const wchar_t **__restrict, size_t, mbstate_t *__restrict);
size_t wcrtomb(char *__restrict, wchar_t, mbstate_t *__restrict);

#endif
