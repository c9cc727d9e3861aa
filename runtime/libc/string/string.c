/* Strings. A function of ISO C calls none that a program is free to define otherwise. */

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "libc/string/words.h"

typedef unsigned char byte;

size_t strlen(const char *text)
{
    const char *end = text;
    if (FOR_SPEED) {
        for (; !is_aligned(end); end++)
            if (!*end)
                return end - text;
        while (!has_zero_byte(*(const word *)end))
            end += sizeof(word);
    }
    while (*end)
        end++;
    return end - text;
}

INLINE size_t bounded_length(const char *text, size_t most)
{
    size_t length = 0;
    while (length != most && text[length])
        length++;
    return length;
}

size_t strnlen(const char *text, size_t most) { return bounded_length(text, most); }

int strcmp(const char *left, const char *right)
{
    if (FOR_SPEED && is_aligned((void *)((uintptr_t)left | (uintptr_t)right)))
        while (*(const word *)left == *(const word *)right) {
            if (has_zero_byte(*(const word *)left))
                return 0;
            left += sizeof(word), right += sizeof(word);
        }
    byte first, second;
    do
        first = *left++, second = *right++;
    while (first == second && first);
    return first - second;
}

int strncmp(const char *left, const char *right, size_t most)
{
    while (most--) {
        byte first = *left++, second = *right++;
        if (first != second || !first)
            return first - second;
    }
    return 0;
}

int strncasecmp(const char *left, const char *right, size_t most)
{
    while (most--) {
        int first = tolower((byte)*left++), second = tolower((byte)*right++);
        if (first != second || !first)
            return first - second;
    }
    return 0;
}

int strcasecmp(const char *left, const char *right) { return strncasecmp(left, right, -1); }
int strcoll(const char *left, const char *right) { return strcmp(left, right); }

INLINE char *copy(char *to, const char *from)
{
    if (FOR_SPEED && is_aligned((void *)((uintptr_t)to | (uintptr_t)from)))
        for (; !has_zero_byte(*(const word *)from); to += sizeof(word), from += sizeof(word))
            *(word *)to = *(const word *)from;
    while ((*to = *from++))
        to++;
    return to;
}

char *stpcpy(char *restrict to, const char *restrict from) { return copy(to, from); }

char *strcpy(char *restrict to, const char *restrict from)
{
    copy(to, from);
    return to;
}

char *strncpy(char *restrict start, const char *restrict from, size_t size)
{
    char *to = start, *end = start + size;
    if (FOR_SPEED) {
        while (to != end && (*to++ = *from++)) {}
        ROLLED
        while (to != end)
            *to++ = 0;
    }
    while (to != end)
        from += (*to++ = *from) != 0;
    return start;
}

char *stpncpy(char *restrict to, const char *restrict from, size_t size)
{
    return strncpy(to, from, size) + strnlen(from, size);
}

char *strcat(char *restrict to, const char *restrict from)
{
    strcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *restrict start, const char *restrict from, size_t most)
{
    char *to = start + strlen(start);
    while (most-- && *from)
        *to++ = *from++;
    *to = 0;
    return start;
}

size_t strxfrm(char *restrict to, const char *restrict from, size_t size)
{
    size_t length = strlen(from);
    if (size) {
        size_t kept = length < size ? length : size - 1;
        memcpy(to, from, kept);
        to[kept] = 0;
    }
    return length;
}

ALIAS(strlcpy, strxfrm);

size_t strlcat(char *restrict to, const char *restrict from, size_t size)
{
    size_t used = strnlen(to, size);
    return used + strlcpy(to + used, from, size - used);
}

char *strndup(const char *text, size_t most)
{
    size_t length = bounded_length(text, most);
    char *copy = malloc(length + 1);
    if (copy)
        ((char *)memcpy(copy, text, length))[length] = 0;
    return copy;
}

char *strdup(const char *text) { return strndup(text, -1); }

char *strchrnul(const char *text, int wanted)
{
    while (*text && *text != (char)wanted)
        text++;
    return (char *)text;
}

char *strchr(const char *text, int wanted)
{
    if (FOR_SPEED && is_aligned(text)) {
        word pattern = repeated(wanted);
        while (!has_zero_byte(*(const word *)text) && !has_zero_byte(*(const word *)text ^ pattern))
            text += sizeof(word);
    }
    for (; *text != (char)wanted; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

char *strrchr(const char *text, int wanted)
{
    const char *found = NULL;
    do
        if (*text == (char)wanted)
            found = text;
    while (*text++);
    return (char *)found;
}

ALIAS(index, strchr);
ALIAS(rindex, strrchr);

/* The end of a string is in no set. */
INLINE bool is_among(char wanted, const char *set)
{
    for (; *set; set++)
        if (*set == wanted)
            return true;
    return false;
}

size_t strspn(const char *text, const char *set)
{
    const char *end = text;
    while (is_among(*end, set))
        end++;
    return end - text;
}

size_t strcspn(const char *text, const char *set)
{
    const char *end = text;
    while (*end && !is_among(*end, set))
        end++;
    return end - text;
}

char *strpbrk(const char *text, const char *set)
{
    text += strcspn(text, set);
    return *text ? (char *)text : NULL;
}

char *strstr(const char *text, const char *wanted)
{
    for (;; text++) {
        while (FOR_SPEED && *wanted && *text && *text != *wanted)
            text++;
        size_t length = 0;
        while (wanted[length] &&  wanted[length] == text[length])
            length++;
        if (!wanted[length])
            return (char *)text;
        if (!text[length])
            return NULL;
    }
}

INLINE char *next_token(char *text, const char *separators, char **rest)
{
    char *token = NULL;
    if (!text && !(text = *rest))
        return NULL;
    for (; *text; text++) {
        if (!is_among(*text, separators)) {
            token = token ? token : text;
        } else if (token) {
            *text++ = 0;
            break;
        }
    }
    *rest = text;
    return token;
}

char *strtok_r(char *restrict text, const char *restrict separators, char **restrict rest)
{
    return next_token(text, separators, rest);
}

char *strtok(char *restrict text, const char *restrict separators)
{
    static char *rest;
    return next_token(text, separators, &rest);
}

char *strsep(char **restrict rest, const char *restrict separators)
{
    char *token = *rest;
    if (token && (*rest = strpbrk(token, separators)))
        *(*rest)++ = 0;
    return token;
}
