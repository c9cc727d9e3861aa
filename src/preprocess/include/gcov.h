/* Control over the counters of --coverage. */
#ifndef GCC_GCOV_H
#define GCC_GCOV_H

struct gcov_info;

/* Adds the counts so far to the files. Nothing more is written until they have been cleared. */
extern void __gcov_dump(void);

/* Clears the counts. */
extern void __gcov_reset(void);

/* Gives the path and then the bytes of one unit's file to two functions. Each is also passed the last argument. */
extern void __gcov_info_to_gcda(const struct gcov_info *__unit, void (*__name)(const char *, void *),
                                void (*__write)(const void *, unsigned, void *),
                                void *(*__allocate)(unsigned, void *), void *__context);

#endif
