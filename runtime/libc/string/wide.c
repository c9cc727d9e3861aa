/* Wide strings, and their conversions. Each byte is the character of the same number. */

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>
#include <wchar.h>

wchar_t *wmemcpy(wchar_t *restrict to, const wchar_t *restrict from, size_t count)
{
    return memcpy(to, from, count * sizeof *to);
}
wchar_t *wmemmove(wchar_t *to, const wchar_t *from, size_t count) { return memmove(to, from, count * sizeof *to); }

wchar_t *wmemset(wchar_t *block, wchar_t value, size_t count)
{
    while (count--)
        block[count] = value;
    return block;
}

int wmemcmp(const wchar_t *left, const wchar_t *right, size_t count)
{
    for (; count--; left++, right++)
        if (*left != *right)
            return *left < *right ? -1 : 1;
    return 0;
}

wchar_t *wmemchr(const wchar_t *block, wchar_t wanted, size_t count)
{
    for (; count--; block++)
        if (*block == wanted)
            return (wchar_t *)block;
    return NULL;
}

size_t wcslen(const wchar_t *text) { return wmemchr(text, 0, -1) - text; }
wchar_t *wcscpy(wchar_t *restrict to, const wchar_t *restrict from) { return wmemcpy(to, from, wcslen(from) + 1); }
wchar_t *wcscat(wchar_t *restrict to, const wchar_t *restrict from) { return wcsncat(to, from, -1); }
int wcscmp(const wchar_t *left, const wchar_t *right) { return wcsncmp(left, right, -1); }
wchar_t *wcschr(const wchar_t *text, wchar_t wanted) { return wmemchr(text, wanted, wcslen(text) + 1); }

wchar_t *wcsncpy(wchar_t *restrict to, const wchar_t *restrict from, size_t count)
{
    for (size_t index = 0; index < count; index++)
        from += (to[index] = *from) != 0;
    return to;
}

wchar_t *wcsncat(wchar_t *restrict start, const wchar_t *restrict from, size_t most)
{
    wchar_t *to = start + wcslen(start);
    while (most-- && *from)
        *to++ = *from++;
    *to = 0;
    return start;
}

int wcsncmp(const wchar_t *left, const wchar_t *right, size_t most)
{
    for (; most-- && (*left || *right); left++, right++)
        if (*left != *right)
            return *left < *right ? -1 : 1;
    return 0;
}

wchar_t *wcsrchr(const wchar_t *text, wchar_t wanted)
{
    for (size_t index = wcslen(text) + 1; index--;)
        if (text[index] == wanted)
            return (wchar_t *)text + index;
    return NULL;
}

static size_t span(const wchar_t *text, const wchar_t *set, bool is_inside)
{
    size_t length = 0;
    while (text[length] && (wcschr(set, text[length]) != NULL) == is_inside)
        length++;
    return length;
}

size_t wcsspn(const wchar_t *text, const wchar_t *set) { return span(text, set, true); }
size_t wcscspn(const wchar_t *text, const wchar_t *set) { return span(text, set, false); }

wchar_t *wcspbrk(const wchar_t *text, const wchar_t *set)
{
    text += wcscspn(text, set);
    return *text ? (wchar_t *)text : NULL;
}

wchar_t *wcsstr(const wchar_t *text, const wchar_t *wanted)
{
    for (size_t length = wcslen(wanted); wcsncmp(text, wanted, length); text++)
        if (!*text)
            return NULL;
    return (wchar_t *)text;
}

int wcscoll(const wchar_t *left, const wchar_t *right) { return wcscmp(left, right); }

size_t wcsxfrm(wchar_t *restrict to, const wchar_t *restrict from, size_t size)
{
    wcsncpy(to, from, size);
    return wcslen(from);
}

wchar_t *wcstok(wchar_t *restrict text, const wchar_t *restrict separators, wchar_t **restrict rest)
{
    text = text ? text : *rest;
    text += wcsspn(text, separators);
    *rest = text + wcscspn(text, separators);
    if (**rest)
        *(*rest)++ = 0;
    return *text ? text : NULL;
}

wint_t btowc(int byte) { return byte == EOF ? WEOF : (unsigned char)byte; }
int wctob(wint_t character) { return character <= UCHAR_MAX ? (int)character : EOF; }
int mbsinit(const mbstate_t *) { return 1; }
int mblen(const char *text, size_t size) { return mbtowc(NULL, text, size); }
size_t mbrlen(const char *restrict text, size_t size, mbstate_t *restrict state)
{
    return mbrtowc(NULL, text, size, state);
}

int mbtowc(wchar_t *restrict character, const char *restrict text, size_t size)
{
    if (!text || !size)
        return text ? -1 : 0;
    if (character)
        *character = (unsigned char)*text;
    return *text != 0;
}

size_t mbrtowc(wchar_t *restrict character, const char *restrict text, size_t size, mbstate_t *restrict)
{
    enum { INCOMPLETE = -2 };
    return text && !size ? INCOMPLETE : mbtowc(character, text, size);
}

int wctomb(char *text, wchar_t character)
{
    if (!text)
        return 0;
    if (wctob(character) == EOF) {
        errno = EILSEQ;
        return -1;
    }
    *text = character;
    return 1;
}

size_t wcrtomb(char *restrict text, wchar_t character, mbstate_t *restrict)
{
    return text ? wctomb(text, character) : 1;
}

size_t mbstowcs(wchar_t *restrict to, const char *restrict from, size_t most)
{
    if (!to)
        return strlen(from);
    size_t length = 0;
    while (length < most && (to[length] = (unsigned char)from[length]))
        length++;
    return length;
}

size_t wcstombs(char *restrict to, const wchar_t *restrict from, size_t most)
{
    size_t length = 0;
    for (char unwanted; !to || length < most; length++) {
        if (wctomb(to ? to + length : &unwanted, from[length]) < 0)
            return -1;
        if (!from[length])
            break;
    }
    return length;
}

size_t mbsrtowcs(wchar_t *restrict to, const char **restrict from, size_t most, mbstate_t *restrict)
{
    size_t length = mbstowcs(to, *from, most);
    if (to)
        *from = length < most ? NULL : *from + length;
    return length;
}

size_t wcsrtombs(char *restrict to, const wchar_t **restrict from, size_t most, mbstate_t *restrict)
{
    size_t length = wcstombs(to, *from, most);
    if (to && length == (size_t)-1)
        while (wctob(**from) != EOF)
            ++*from;
    else if (to)
        *from = length < most ? NULL : *from + length;
    return length;
}

/* The first 256 characters of Unicode are the bytes too. */
#define UNICODE(bits) \
    size_t mbrtoc##bits(char##bits##_t *restrict character, const char *restrict text, size_t size, \
                        mbstate_t *restrict state) \
    { \
        if (character && text && size) \
            *character = (unsigned char)*text; \
        return mbrlen(text, size, state); \
    } \
    size_t c##bits##rtomb(char *restrict text, char##bits##_t character, mbstate_t *restrict state) \
    { \
        return wcrtomb(text, character > UCHAR_MAX ? UCHAR_MAX + 1 : character, state); \
    }

UNICODE(16)
UNICODE(32)
