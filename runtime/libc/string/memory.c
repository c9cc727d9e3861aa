/* Blocks of memory. For size they go by bytes, and for speed by words where those are aligned alike. */

#include <string.h>

#include "libc/string/words.h"

typedef unsigned char byte;

/* The block's first byte is at any distance before the source's. */
INLINE void copy_forwards(byte *to, const byte *from, size_t size)
{
    byte *end = to + size;
    if (FOR_SPEED && size >= 2 * sizeof(word)) {
        while (!is_aligned(to))
            *to++ = *from++;
        word *words = (word *)to, *last = (word *)((uintptr_t)end & -sizeof(word));
        size_t skew = (uintptr_t)from % sizeof(word);
        const word *source = (const word *)(from - skew);
        from += (byte *)last - to, to = (byte *)last;
        if (skew) {
            for (word held = *source; words != last;) {
                word next = *++source;
                *words++ = held >> 8 * skew | next << 8 * (sizeof(word) - skew);
                held = next;
            }
        } else {
            for (; last - words >= 4; words += 4, source += 4) {
                word first = source[0], second = source[1], third = source[2], fourth = source[3];
                words[0] = first, words[1] = second, words[2] = third, words[3] = fourth;
            }
            ROLLED
            while (words != last)
                *words++ = *source++;
        }
    }
    ROLLED
    while (to != end)
        *to++ = *from++;
}

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    copy_forwards(to, from, size);
    return to;
}

void *memmove(void *destination, const void *source, size_t size)
{
    byte *to = destination;
    const byte *from = source;
    if ((uintptr_t)to - (uintptr_t)from >= size) {
        copy_forwards(to, from, size);
        return to;
    }
    if (FOR_SPEED && is_aligned((void *)(to - from))) {
        for (; size && !is_aligned(to + size); size--)
            to[size - 1] = from[size - 1];
        for (; size >= sizeof(word); size -= sizeof(word))
            ((word *)(to + size))[-1] = ((const word *)(from + size))[-1];
    }
    while (size--)
        to[size] = from[size];
    return to;
}

void *memset(void *block, int value, size_t size)
{
    byte *to = block, *end = to + size;
    if (FOR_SPEED && size >= 2 * sizeof(word)) {
        while (!is_aligned(to))
            *to++ = value;
        word filler = repeated(value), *words = (word *)to, *last = (word *)((uintptr_t)end & -sizeof(word));
        for (; last - words >= 8; words += 8)
            words[0] = words[1] = words[2] = words[3] = words[4] = words[5] = words[6] = words[7] = filler;
        ROLLED
        while (words != last)
            *words++ = filler;
        to = (byte *)last;
    }
    ROLLED
    while (to != end)
        *to++ = value;
    return block;
}

int memcmp(const void *first, const void *second, size_t size)
{
    const byte *left = first, *right = second, *end = left + size;
    if (FOR_SPEED && is_aligned(left) && is_aligned(right))
        for (const byte *last = left + (size & -sizeof(word));
             left != last && *(const word *)left == *(const word *)right;)
            left += sizeof(word), right += sizeof(word);
    for (; left != end; left++, right++)
        if (*left != *right)
            return *left - *right;
    return 0;
}

void *memchr(const void *block, int value, size_t size)
{
    const byte *place = block;
    if (FOR_SPEED && is_aligned(place))
        for (word pattern = repeated(value); size >= sizeof(word) && !has_zero_byte(*(const word *)place ^ pattern);)
            place += sizeof(word), size -= sizeof(word);
    for (; size--; place++)
        if (*place == (byte)value)
            return (void *)place;
    return NULL;
}

void *memrchr(const void *block, int value, size_t size)
{
    while (size--)
        if (((const byte *)block)[size] == (byte)value)
            return (byte *)block + size;
    return NULL;
}

void *memmem(const void *block, size_t size, const void *wanted, size_t length)
{
    for (const byte *place = block; size >= length; place++, size--)
        if (!memcmp(place, wanted, length))
            return (void *)place;
    return NULL;
}

void *memccpy(void *restrict destination, const void *restrict source, int last, size_t size)
{
    const byte *from = source;
    for (byte *to = destination; size--;)
        if ((*to++ = *from++) == (byte)last)
            return to;
    return NULL;
}

void *memset_explicit(void *block, int value, size_t size)
{
    memset(block, value, size);
    __asm__ volatile("" : : "r"(block) : "memory");
    return block;
}

void *mempcpy(void *restrict to, const void *restrict from, size_t size)
{
    return (byte *)memcpy(to, from, size) + size;
}
int bcmp(const void *left, const void *right, size_t size) { return memcmp(left, right, size); }
void bcopy(const void *from, void *to, size_t size) { memmove(to, from, size); }
void bzero(void *block, size_t size) { memset(block, 0, size); }
void explicit_bzero(void *block, size_t size) { memset_explicit(block, 0, size); }
int ffs(int value) { return __builtin_ffs(value); }
int ffsl(long value) { return __builtin_ffsl(value); }
int ffsll(long long value) { return __builtin_ffsll(value); }
