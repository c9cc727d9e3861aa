/* Date and time (C23 7.29). Local time is UTC. */

#ifndef _RCC_LIBC_TIME_H
#define _RCC_LIBC_TIME_H

#include <stddef.h>
#include <sys/cdefs.h>

typedef unsigned long clock_t;
typedef __INT64_TYPE__ time_t;

#define CLOCKS_PER_SEC 1000000UL
#define TIME_UTC 1

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
};

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};

clock_t clock(void);
double difftime(time_t, time_t) __RCC_CONST;
time_t mktime(struct tm *);
time_t time(time_t *);
int timespec_get(struct timespec *, int);
char *asctime(const struct tm *);
char *ctime(const time_t *);
struct tm *gmtime(const time_t *);
struct tm *localtime(const time_t *);
size_t strftime(char *__restrict, size_t, const char *__restrict, const struct tm *__restrict);

#if __RCC_C23
time_t timegm(struct tm *);
struct tm *gmtime_r(const time_t *__restrict, struct tm *__restrict);
struct tm *localtime_r(const time_t *__restrict, struct tm *__restrict);
#endif

#if __RCC_EXTENDED
#define CLOCK_REALTIME 1
#define CLOCK_MONOTONIC 4

int clock_gettime(int, struct timespec *);
char *asctime_r(const struct tm *__restrict, char *__restrict);
char *ctime_r(const time_t *__restrict, char *__restrict);
#endif

#endif
