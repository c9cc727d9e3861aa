/* Processor time (POSIX), in units of CLOCKS_PER_SEC. */

#ifndef _RCC_LIBC_SYS_TIMES_H
#define _RCC_LIBC_SYS_TIMES_H

#include <sys/types.h>

struct tms {
    clock_t tms_utime, tms_stime, tms_cutime, tms_cstime;
};

clock_t times(struct tms *);

#endif
