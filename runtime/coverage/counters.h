/* How a unit describes its counters. The layout is GCC 12's, which kernels know too. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNTER_KINDS 8

enum { EDGES = 0, TARGETS = 4 };

struct gcov_function {
    const struct gcov_info *unit;
    uint32_t number, name_checksum, graph_checksum;
    /* There is one for each kind that the unit uses. */
    struct counters {
        uint32_t count;
        int64_t *values;
    } kinds[];
};

/* The counters of one indirect call. They hold a vote, in which a function that has most of the calls always leads. */
struct targets {
    int64_t calls, candidates, leader, lead;
};

struct gcov_info {
    uint32_t version;
    struct gcov_info *next;
    uint32_t stamp, checksum;
    const char *path;
    /* There is one for each kind of counter that is in use. */
    void (*merge[COUNTER_KINDS])(int64_t *, unsigned);
    unsigned function_count;
    const struct gcov_function *const *functions;
};

/* The words that start a .gcda file, and its records. */
#define COUNTS_MAGIC 0x67636461u
#define SUMMARY_TAG 0xa1000000u
#define FUNCTION_TAG 0x01000000u
#define COUNTERS_TAG(kind) (0x01a10000u + ((uint32_t)(kind) << 17))

#define FOR_EACH_KIND(kind, counters, function)                                                   \
    for (const struct counters *counters = (function)->kinds; counters; counters = NULL)          \
        for (int kind = 0; kind < COUNTER_KINDS; counters += !!(function)->unit->merge[kind++])   \
            if ((function)->unit->merge[kind])

static inline void vote(struct targets *site, int64_t calls, int64_t function, int64_t lead)
{
    site->calls += calls;
    site->candidates = 1;
    site->lead += site->leader == function ? lead : -lead;
    if (site->lead < 0)
        site->leader = function, site->lead = -site->lead;
}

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
