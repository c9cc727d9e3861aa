/* The allocator. The heap is a row of chunks, each with its size in the word before its contents. A free chunk also has
   its size in its last word, so that freeing joins neighbours at once, and it is on the list for its class of sizes.
   For size there is one class. Each stretch that sbrk gave ends with a chunk of no size, which is never free.

   For a program that frees nothing, the link defines NEVER_FREES. malloc then only lengthens the heap. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/common.h"

#ifndef NEVER_FREES
#define NEVER_FREES 0
#endif

struct chunk {
    size_t header;
    /* Only while it is free. `link` is the pointer that points to it. */
    struct chunk *next, **link;
};

enum { IS_FREE = 1, FOLLOWS_FREE = 2, FLAGS = 3 };
enum { ALIGNMENT = alignof(max_align_t), HEADER = sizeof(size_t), SMALLEST = sizeof(struct chunk) + sizeof(size_t) };
enum { EXACT_CLASSES = 16, CLASSES = FOR_SPEED ? 32 : 1 };

struct {
    struct chunk *lists[CLASSES], *end;
    /* A bit for each list that may have chunks. */
    uint32_t occupied;
} __rcc_heap;

/* An RTOS defines these, as it does for newlib. The argument is always null. */
[[gnu::weak]] void __malloc_lock(void *), __malloc_unlock(void *);

INLINE void lock(void)
{
    if (__malloc_lock)
        __malloc_lock(NULL);
}

INLINE void unlock(void)
{
    if (__malloc_unlock)
        __malloc_unlock(NULL);
}

INLINE size_t size_of(const struct chunk *chunk) { return chunk->header & ~FLAGS; }
INLINE struct chunk *at(const void *place, ptrdiff_t offset) { return (struct chunk *)((char *)place + offset); }
INLINE size_t size_before(const struct chunk *chunk)
{
    return chunk->header & FOLLOWS_FREE ? ((size_t *)chunk)[-1] : 0;
}

INLINE unsigned class_of(size_t size)
{
    size /= ALIGNMENT;
    if (CLASSES == 1 || size < EXACT_CLASSES)
        return size % CLASSES;
    unsigned class = EXACT_CLASSES + LEADING_ZEROS((size_t)EXACT_CLASSES) - LEADING_ZEROS(size);
    return class < CLASSES ? class : CLASSES - 1;
}

INLINE void detach(struct chunk *chunk)
{
    if ((*chunk->link = chunk->next))
        chunk->next->link = chunk->link;
}

/* Frees a chunk that is in use. */
void __rcc_release(struct chunk *chunk)
{
    size_t size = size_of(chunk), before = size_before(chunk);
    struct chunk *after = at(chunk, size);
    if (after->header & IS_FREE)
        detach(after), size += size_of(after);
    if (before)
        detach(chunk = at(chunk, -before)), size += before;
    chunk->header = size | IS_FREE;
    after = at(chunk, size);
    after->header |= FOLLOWS_FREE;
    ((size_t *)after)[-1] = size;

    unsigned class = class_of(size);
    chunk->link = &__rcc_heap.lists[class];
    if ((chunk->next = *chunk->link))
        chunk->next->link = &chunk->next;
    *chunk->link = chunk;
    if (FOR_SPEED)
        __rcc_heap.occupied |= (uint32_t)1 << class;
}

/* Puts `size` bytes of a chunk in use, and frees the rest if that makes a chunk. Returns the contents. */
INLINE void *trim(struct chunk *chunk, size_t size)
{
    size_t spare = size_of(chunk) - size;
    at(chunk, size_of(chunk))->header &= ~FOLLOWS_FREE;
    chunk->header &= ~IS_FREE;
    if (spare >= SMALLEST) {
        chunk->header -= spare;
        at(chunk, size)->header = spare;
        __rcc_release(at(chunk, size));
    }
    return at(chunk, HEADER);
}

void *__rcc_trim(struct chunk *chunk, size_t size) { return trim(chunk, size); }

/* A request that is too large gives a size that no chunk has, and that sbrk can be asked for. */
INLINE size_t chunk_size(size_t request)
{
    const size_t largest = PTRDIFF_MAX - 4 * ALIGNMENT;
    size_t size = ((request < largest ? request : largest) + HEADER + ALIGNMENT - 1) & -ALIGNMENT;
    return size < SMALLEST ? SMALLEST : size;
}

INLINE struct chunk *first_fit(size_t size)
{
    unsigned class = class_of(size);
    for (uint32_t lists = FOR_SPEED ? __rcc_heap.occupied >> class : 1; lists; lists >>= 1, class++) {
        if (!(lists & 1)) {
            int empty = 31 - leading_zeros_32(lists & -lists);
            lists >>= empty, class += empty;
        }
        struct chunk *chunk = __rcc_heap.lists[class];
        if (FOR_SPEED && !chunk)
            __rcc_heap.occupied &= ~((uint32_t)1 << class);
        for (; chunk; chunk = chunk->next)
            if (size_of(chunk) >= size)
                return chunk;
    }
    return NULL;
}

/* Asks for just what the last chunk lacks. If something else has called sbrk, what it gives may still be too little. */
INLINE struct chunk *grow(size_t size)
{
    char *start = sbrk(0);
    struct chunk *chunk = __rcc_heap.end;
    bool is_joined = chunk && start == (char *)chunk + HEADER;
    size_t padding = is_joined ? 0 : HEADER + (-((uintptr_t)start + HEADER) & (ALIGNMENT - 1));
    if (is_joined && !NEVER_FREES)
        size -= size_before(chunk);
    if (sbrk(padding + size) != start || start == (char *)-1)
        return NULL;
    chunk = at(start, padding - HEADER);
    chunk->header = size | (is_joined ? chunk->header : 0);
    (__rcc_heap.end = at(chunk, size))->header = 0;
    return chunk;
}

void *malloc(size_t request)
{
    size_t size = chunk_size(request);
    void *contents = NULL;
    struct chunk *chunk;
    lock();
    if (NEVER_FREES) {
        chunk = grow(size);
    } else {
        while (!(chunk = first_fit(size)) && (chunk = grow(size)))
            __rcc_release(chunk);
    }
    if (chunk && NEVER_FREES) {
        contents = at(chunk, HEADER);
    } else if (chunk) {
        detach(chunk);
        contents = FOR_SPEED ? trim(chunk, size) : __rcc_trim(chunk, size);
    } else {
        errno = ENOMEM;
    }
    unlock();
    return contents;
}

void free(void *contents)
{
    if (!contents)
        return;
    lock();
    __rcc_release(at(contents, -HEADER));
    unlock();
}

void *realloc(void *contents, size_t request)
{
    if (!contents)
        return malloc(request);
    lock();
    struct chunk *chunk = at(contents, -HEADER);
    size_t size = chunk_size(request), old = size_of(chunk);
    struct chunk *after = at(chunk, old);
    if (after->header & IS_FREE && old + size_of(after) >= size)
        detach(after), chunk->header += size_of(after);
    void *resized = size_of(chunk) >= size ? __rcc_trim(chunk, size) : NULL;
    unlock();
    if (!resized && (resized = malloc(request))) {
        memcpy(resized, contents, old - HEADER);
        free(contents);
    }
    return resized;
}

INLINE size_t saturated_product(size_t count, size_t size)
{
    return __builtin_mul_overflow(count, size, &size) ? SIZE_MAX : size;
}

void *reallocarray(void *contents, size_t count, size_t size)
{
    return realloc(contents, saturated_product(count, size));
}

void *calloc(size_t count, size_t size)
{
    size = saturated_product(count, size);
    void *contents = malloc(size);
    return contents ? memset(contents, 0, size) : NULL;
}

void *aligned_alloc(size_t alignment, size_t request)
{
    if (!alignment || alignment & (alignment - 1)) {
        errno = EINVAL;
        return NULL;
    }
    if (alignment <= ALIGNMENT)
        return malloc(request);
    /* What comes before the aligned place must make a chunk. */
    size_t size = chunk_size(request), padded;
    char *contents = malloc(__builtin_add_overflow(size + SMALLEST, alignment, &padded) ? SIZE_MAX : padded);
    if (!contents)
        return NULL;
    lock();
    size_t skipped = SMALLEST + (-((uintptr_t)contents + SMALLEST) & (alignment - 1));
    struct chunk *first = at(contents, -HEADER), *chunk = at(first, skipped);
    chunk->header = size_of(first) - skipped;
    first->header -= chunk->header;
    __rcc_release(first);
    contents = __rcc_trim(chunk, size);
    unlock();
    return contents;
}

ALIAS(memalign, aligned_alloc);

int posix_memalign(void **result, size_t alignment, size_t request)
{
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    void *contents = aligned_alloc(alignment, request);
    if (!contents)
        return ENOMEM;
    *result = contents;
    return 0;
}
