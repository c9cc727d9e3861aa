/* How a unit describes its counters. The layout is GCC 12's, which kernels know too. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNTER_KINDS 8

struct gcov_function {
    const struct gcov_info *unit;
    uint32_t number, name_checksum, graph_checksum;
    struct {
        uint32_t count;
        int64_t *values;
    } edges;
};

struct gcov_info {
    uint32_t version;
    struct gcov_info *next;
    uint32_t stamp, checksum;
    const char *path;
    /* There is one for each kind of counter that is in use. rcc counts only edges. */
    void (*merge[COUNTER_KINDS])(int64_t *, unsigned);
    unsigned function_count;
    const struct gcov_function *const *functions;
};

/* The words that start a .gcda file, and its records. */
#define COUNTS_MAGIC 0x67636461u
#define SUMMARY_TAG 0xa1000000u
#define FUNCTION_TAG 0x01000000u
#define EDGES_TAG 0x01a10000u

struct summary {
    uint32_t runs, sum_of_maxima;
};

typedef void sink(const void *bytes, unsigned size, void *context);

/* A shared library has its own list of units, which goes when the library does. */
#pragma GCC visibility push(hidden)

/* Gives out the bytes of a unit's .gcda file. The summary may be null. */
void __gcov_encode(const struct gcov_info *, const struct summary *, sink *, void *context);

void __gcov_init(struct gcov_info *);
void __gcov_exit(void);
void __gcov_dump(void);
void __gcov_reset(void);

#pragma GCC visibility pop
