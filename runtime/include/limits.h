/* What the C library adds to the compiler's <limits.h>. */

#ifndef _RCC_LIBC_LIMITS_H
#define _RCC_LIBC_LIMITS_H

#include <sys/cdefs.h>

#if __RCC_EXTENDED
#define PATH_MAX 1024
#define SSIZE_MAX __PTRDIFF_MAX__
#endif

#endif
