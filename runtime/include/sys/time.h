/* The time of day (POSIX). */

#ifndef _RCC_LIBC_SYS_TIME_H
#define _RCC_LIBC_SYS_TIME_H

#include <sys/types.h>
#include <time.h>

struct timeval {
    time_t tv_sec;
    suseconds_t tv_usec;
};

struct timezone {
    int tz_minuteswest, tz_dsttime;
};

int gettimeofday(struct timeval *__restrict, void *__restrict);

#endif
