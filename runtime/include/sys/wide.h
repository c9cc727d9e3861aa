/* What <uchar.h>, <wchar.h> and <wctype.h> share. */

#ifndef _RCC_LIBC_SYS_WIDE_H
#define _RCC_LIBC_SYS_WIDE_H

#include <sys/cdefs.h>

typedef __WINT_TYPE__ wint_t;
typedef struct {
    int __unused_state;
} mbstate_t;

#define WEOF ((wint_t)-1)

#endif
