/* Sorting and searching. For size, qsort is Shell's sort. For speed it is quicksort, which leaves short stretches, and
   those that split badly too often, to Shell's. Neither needs memory. */

#include <stdlib.h>

#include "support/common.h"

typedef int comparison(const void *, const void *);

enum { SHORT = 8 };

INLINE void exchange(char *left, char *right, size_t size)
{
    if (FOR_SPEED && size == sizeof(uint32_t) && (uintptr_t)left % size == 0) {
        SWAP(*(uint32_t *)left, *(uint32_t *)right);
        return;
    }
    char *end = left + size;
    if (FOR_SPEED && ((uintptr_t)left | size) % sizeof(uint32_t) == 0) {
#pragma GCC unroll 1
        do
            SWAP(*(uint32_t *)left, *(uint32_t *)right);
        while (right += sizeof(uint32_t), (left += sizeof(uint32_t)) != end);
        return;
    }
#pragma GCC unroll 1
    do
        SWAP(*left, *right);
    while (right++, ++left != end);
}

INLINE void shell_sort(char *base, size_t count, size_t size, comparison *compare)
{
    char *end = base + count * size;
    while (count > 1) {
        /* The gaps shrink by about 3/8. Being odd, they share no factor of two. */
        count = (count / 4 + count / 8) | 1;
        size_t gap = count * size;
        for (char *next = base + gap; next < end; next += size)
            for (char *place = next; place >= base + gap && compare(place - gap, place) > 0; place -= gap)
                exchange(place - gap, place, size);
    }
}

/* Sorts by insertion, unless that takes more moves than the budget, to which each item adds one. So it finishes what is
   almost sorted, and soon gives up on the rest. */
static bool insert(char *base, char *end, size_t size, comparison *compare, size_t budget)
{
    for (char *next = base + size; next < end; next += size, budget++)
        for (char *place = next; place != base && compare(place - size, place) > 0; place -= size) {
            if (!budget--)
                return false;
            exchange(place - size, place, size);
        }
    return true;
}

static void quick_sort(char *base, size_t count, size_t size, comparison *compare, int depth)
{

    while (count > SHORT) {
        if (!depth--)
            return shell_sort(base, count, size, compare);
        char *middle = base + count / 2 * size, *last = base + (count - 1) * size;
        if (compare(base, middle) > 0)
            exchange(base, middle, size);
        if (compare(middle, last) > 0) {
            exchange(middle, last, size);
            if (compare(base, middle) > 0)
                exchange(base, middle, size);
        }
        /* The pivot waits at the start. The bounds are tested, in case the comparison is no order. */
        exchange(base, middle, size);
        char *low = base, *high = last;
        size_t below = count - 1;
        for (;;) {
            while ((low += size) < last && compare(low, base) < 0) {}
            while (below--, (high -= size) > base && compare(high, base) > 0) {}
            if (low >= high)
                break;
            exchange(low, high, size);
        }
        exchange(base, high, size);
        size_t above = count - 1 - below;
        if (below < above) {
            quick_sort(base, below, size, compare, depth);
            base = high + size, count = above;
        } else {
            quick_sort(high + size, above, size, compare, depth);
            count = below;
        }
    }
    insert(base, base + count * size, size, compare, SHORT * SHORT);
}

void qsort(void *base, size_t count, size_t size, comparison *compare)
{
    if (!FOR_SPEED)
        return shell_sort(base, count, size, compare);
    if (insert(base, (char *)base + count * size, size, compare, SHORT))
        return;
    int depth = 0;
    for (size_t rest = count; rest; rest >>= 1)
        depth += 2;
    quick_sort(base, count, size, compare, depth);
}

void *bsearch(const void *key, const void *base, size_t count, size_t size, comparison *compare)
{
    while (count) {
        char *middle = (char *)base + count / 2 * size;
        int order = compare(key, middle);
        if (!order)
            return middle;
        if (order > 0)
            base = middle + size, count--;
        count /= 2;
    }
    return NULL;
}
