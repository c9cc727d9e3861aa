/* Adds each unit's counts to its .gcda file when the program ends. A file from another build is replaced. */
#include "counters.h"

/* Only what every C library declares alike. */
struct stream;
struct stream *fopen(const char *, const char *);
size_t fread(void *, size_t, size_t, struct stream *);
size_t fwrite(const void *, size_t, size_t, struct stream *);
int fclose(struct stream *);
void perror(const char *);
char *getenv(const char *);
int atoi(const char *);
size_t strlen(const char *);
char *strcat(char *, const char *);
char *strchr(const char *, int);

static struct gcov_info *units;
/* The counters have been written, and must not be added again until they are cleared. */
static bool is_dumped;

#ifdef __linux__
int mkdir(const char *, unsigned);
int open(const char *, int, ...);
int flock(int, int);
int close(int);

enum { READ_OR_CREATE = 0100, EXCLUSIVE = 2 };

/* Makes the file and its folders, and keeps other runs from it until the result is closed. */
static int claim(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0777);
    }
    int lock = open(path, READ_OR_CREATE, 0666);
    flock(lock, EXCLUSIVE);
    return lock;
}

static void release(int lock) { close(lock); }
#else
static int claim([[maybe_unused]] char *path) { return 0; }
static void release([[maybe_unused]] int lock) {}
#endif

static bool reads(struct stream *file, void *bytes, size_t size) { return fread(bytes, 1, size, file) == size; }

static bool reads_word(struct stream *file, uint32_t expected)
{
    uint32_t word;
    return reads(file, &word, sizeof word) && word == expected;
}

static bool read_kind(struct stream *file, int kind, const struct counters *counters, bool adds)
{
    uint32_t size = counters->count * sizeof(int64_t), stored;
    if (!(reads_word(file, COUNTERS_TAG(kind)) && reads(file, &stored, sizeof stored)))
        return false;
    /* A negative size stands for zeros. */
    if (stored != size)
        return stored == -size;
    size_t step = kind == EDGES ? sizeof(int64_t) : sizeof(struct targets);
    for (uint32_t i = 0; i < counters->count; i += step / sizeof(int64_t)) {
        struct targets old;
        if (!reads(file, &old, step))
            return false;
        if (adds && kind == EDGES)
            counters->values[i] += old.calls;
        else if (adds)
            vote((struct targets *)&counters->values[i], old.calls, old.leader, old.lead);
    }
    return true;
}

/* Whether the file is a whole one of this unit. If `adds`, its counts are added to those in memory. */
static bool read_counts(struct stream *file, const struct gcov_info *unit, struct summary *summary, bool adds)
{
    if (!(reads_word(file, COUNTS_MAGIC) && reads_word(file, unit->version) && reads_word(file, unit->stamp)
          && reads_word(file, unit->checksum) && reads_word(file, SUMMARY_TAG) && reads_word(file, sizeof *summary)
          && reads(file, summary, sizeof *summary)))
        return false;
    for (unsigned i = 0; i < unit->function_count; i++) {
        const struct gcov_function *function = unit->functions[i];
        if (!(reads_word(file, FUNCTION_TAG) && reads_word(file, 3 * sizeof(uint32_t))
              && reads_word(file, function->number) && reads_word(file, function->name_checksum)
              && reads_word(file, function->graph_checksum)))
            return false;
        FOR_EACH_KIND(kind, counters, function)
            if (!read_kind(file, kind, counters, adds))
                return false;
    }
    return true;
}

static bool read_file(const char *path, const struct gcov_info *unit, struct summary *summary, bool adds)
{
    struct stream *file = fopen(path, "rb");
    if (!file)
        return false;
    bool is_whole = read_counts(file, unit, summary, adds);
    fclose(file);
    return is_whole;
}

struct output {
    struct stream *file;
    bool has_failed;
};

static void write_bytes(const void *bytes, unsigned size, void *context)
{
    struct output *output = context;
    output->has_failed |= fwrite(bytes, 1, size, output->file) != size;
}

static void dump_unit(const struct gcov_info *unit, uint32_t maximum)
{
    const char *prefix = getenv("GCOV_PREFIX"), *strip = getenv("GCOV_PREFIX_STRIP"), *rest = unit->path;
    for (int levels = strip ? atoi(strip) : 0; levels > 0 && strchr(rest + 1, '/'); levels--)
        rest = strchr(rest + 1, '/');
    if (!prefix || !*prefix)
        prefix = rest == unit->path ? "" : ".";
    char path[strlen(prefix) + strlen(rest) + 1];
    path[0] = 0;
    strcat(strcat(path, prefix), rest);

    int lock = claim(path);
    struct summary summary;
    if (!read_file(path, unit, &summary, false) || !read_file(path, unit, &summary, true))
        summary = (struct summary){0, 0};
    summary.runs++;
    summary.sum_of_maxima += maximum;
    struct output output = {fopen(path, "wb"), false};
    if (output.file)
        __gcov_encode(unit, &summary, write_bytes, &output);
    if (!output.file || fclose(output.file) != 0 || output.has_failed)
        perror(path);
    release(lock);
}

#define FOR_EACH_COUNTER(kind, counter)                                 \
    for (const struct gcov_info *unit = units; unit; unit = unit->next) \
        for (unsigned i = 0; i < unit->function_count; i++)             \
            FOR_EACH_KIND(kind, counters, unit->functions[i])           \
                for (int64_t *counter = counters->values; counter < counters->values + counters->count; counter++)

void __gcov_dump(void)
{
    int64_t maximum = 0;
    if (is_dumped)
        return;
    is_dumped = true;
    FOR_EACH_COUNTER(kind, counter)
        maximum = kind == EDGES && *counter > maximum ? *counter : maximum;
    for (const struct gcov_info *unit = units; unit; unit = unit->next)
        dump_unit(unit, maximum);
}

void __gcov_reset(void)
{
    FOR_EACH_COUNTER(kind, counter)
        *counter = 0;
    is_dumped = false;
}

void __gcov_init(struct gcov_info *unit)
{
    unit->next = units;
    units = unit;
}

void __gcov_exit(void) { __gcov_dump(); }
