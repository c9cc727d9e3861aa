/* Turns counters into the bytes of a .gcda file. It needs no library, so a board can send them down any wire. */
#include "counters.h"

#define PUT(...) write((const uint32_t[]){__VA_ARGS__}, sizeof(uint32_t[]){__VA_ARGS__}, context)

void __gcov_encode(const struct gcov_info *unit, const struct summary *summary, sink *write, void *context)
{
    PUT(COUNTS_MAGIC, unit->version, unit->stamp, unit->checksum);
    if (summary)
        PUT(SUMMARY_TAG, sizeof *summary, summary->runs, summary->sum_of_maxima);
    for (unsigned i = 0; i < unit->function_count; i++) {
        const struct gcov_function *function = unit->functions[i];
        PUT(FUNCTION_TAG, 3 * sizeof(uint32_t), function->number, function->name_checksum, function->graph_checksum);
        FOR_EACH_KIND(kind, counters, function) {
            uint32_t size = counters->count * sizeof(int64_t);
            PUT(COUNTERS_TAG(kind), size);
            write(counters->values, size, context);
        }
    }
    PUT(0);
}

/* As in GCC's <gcov.h>. Nothing is ever allocated. */
void __gcov_info_to_gcda(const struct gcov_info *unit, void (*name)(const char *, void *), sink *write,
                         [[maybe_unused]] void *(*allocate)(unsigned, void *), void *context)
{
    name(unit->path, context);
    __gcov_encode(unit, NULL, write, context);
}

/* A unit names this to say that it counts edges. The adding is done where files are read. */
void __gcov_merge_add([[maybe_unused]] int64_t *counters, [[maybe_unused]] unsigned count) {}
