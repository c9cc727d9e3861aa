/* Strings, sorting and the allocator, against the host's C library. It is built with -fno-builtin. */

#include "trials.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>

static _Alignas(16) char first[160], second[160];

static char *random_string(char *array)
{
    char *text = array + (below(2) ? below(8) : 0);
    unsigned length = below(below(2) ? 4 : 40), letters = 1 + below(5);
    memset(array, '#', sizeof first);
    text[length] = 0;
    while (length--)
        text[length] = "abA \x90"[below(letters)];
    return text;
}

static void note_order(int order) { NOTE((order > 0) - (order < 0)); }
static void note_place(const void *place) { NOTE(place ? (int)((const char *)place - first) : -1); }

static void strings(void)
{
    REPEAT(100) {
        char *left = random_string(first), *right = random_string(second), *rest;
        size_t size = below(70), other = below(70);
        note_text(left), note_text(right);
        note_order(strcmp(left, right)), note_order(strncmp(left, right, size)), note_order(memcmp(left, right, size));
        note_order(strcasecmp(left, right)), note_order(strncasecmp(left, right, size));
        NOTE((int)strlen(left)), NOTE((int)strnlen(left, size)), NOTE((int)strspn(left, right)),
            NOTE((int)strcspn(left, right));
        note_place(strchr(left, *right)), note_place(strrchr(left, *right)), note_place(memchr(left, *right, size));
        note_place(strstr(left, right)), note_place(strpbrk(left, right)),
            note_place(memmem(left, size, right, other % 4));
        for (int turn = 0; turn < 3; turn++)
            note_place(strtok_r(turn ? NULL : left, " b", &rest));
        switch (below(8)) {
        case 0: note_place(strcpy(left, right)); break;
        case 1: note_place(strncpy(left, right, size)); break;
        case 2: note_place(strcat(left, right)); break;
        case 3: note_place(strncat(left, right, size)); break;
        case 4: note_place(stpncpy(left, right, size)); break;
        case 5: note_place(memcpy(left, right, size)); break;
        case 6: note_place(memset(left, *right, size)); break;
        case 7: note_place(memccpy(left, right, 'b', size)); break;
        }
        note(first, sizeof first);
        for (size_t index = 0; index < sizeof first; index++)
            first[index] = index;
        note_place(memmove(first + below(24), first + other % 24, size + other)), note(first, sizeof first);
        end_trial();
    }
    int (*const classes[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
                                   islower, isprint, ispunct, isspace, isupper, isxdigit};
    for (int character = EOF; character < 256; character++) {
        for (size_t index = 0; index < COUNT(classes); index++)
            NOTE((char)!classes[index](character));
        NOTE(tolower(character)), NOTE(toupper(character));
    }
    end_group("strings");
}

static size_t item_size;
static int compare(const void *left, const void *right) { return memcmp(left, right, item_size); }

static void sorting(void)
{
    static _Alignas(8) unsigned char items[150 * 8];
    REPEAT(10) {
        size_t count = below(150), style = below(4);
        item_size = 1 + below(8);
        for (size_t index = 0; index < count * item_size; index++)
            items[index] = style == 0   ? index / item_size
                           : style == 1 ? ~(index / item_size)
                                        : below(style == 2 ? 3 : 256);
        qsort(items, count, item_size, compare);
        note(items, count * item_size);
        for (size_t index = 0; index < count; index += 7)
            assert(!compare(bsearch(items + index * item_size, items, count, item_size, compare),
                            items + index * item_size));
        end_trial();
    }
    end_group("qsort");
}

static void allocation(void)
{
    struct { unsigned char *bytes; size_t size; } blocks[40] = {0};
    REPEAT(300) {
        unsigned index = below(COUNT(blocks)), size = 1 + below(below(8) ? 60 : 900), alignment = 16;
        unsigned char *bytes = blocks[index].bytes;
        size_t kept = blocks[index].size < size ? blocks[index].size : size;
        switch (below(4)) {
        case 0: bytes = realloc(bytes, size); break;
        case 1: free(bytes), kept = 0, bytes = aligned_alloc(alignment <<= below(5), size); break;
        case 2: free(bytes), kept = 0, bytes = calloc(size, 1), assert(!bytes[0] && !bytes[size - 1]); break;
        case 3:
            assert(!bytes || bytes[blocks[index].size - 1] == index), free(bytes), kept = 0, bytes = malloc(size);
            break;
        }
        assert(bytes && (uintptr_t)bytes % alignment == 0);
        while (kept--)
            assert(bytes[kept] == index);
        blocks[index].bytes = memset(bytes, index, size), blocks[index].size = size;
    }
    for (size_t index = 0; index < COUNT(blocks); index++)
        free(blocks[index].bytes);
    volatile size_t huge = SIZE_MAX;
    assert(!malloc(huge) && !malloc(huge / 2 - 100) && !calloc(huge / 2 + 2, 2));
#ifdef __riscv
    /* All that was freed has been joined again, and little was ever asked for. */
    extern char __heap_start[], *sbrk(ptrdiff_t);
    size_t heap = sbrk(0) - __heap_start;
    assert(heap < 40000 && malloc(heap - 64) && sbrk(0) == __heap_start + heap);
#endif
    end_group("malloc");
}

int main(void)
{
    strings();
    sorting();
    allocation();
    return 0;
}
