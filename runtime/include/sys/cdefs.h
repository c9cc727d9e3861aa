/* What the headers of rcc's C library share. */

#ifndef _RCC_LIBC_SYS_CDEFS_H
#define _RCC_LIBC_SYS_CDEFS_H

#define __RCC_LIBC__ 1

/* The names of POSIX and GNU are declared unless an ISO dialect rules them out. */
#if !defined __STRICT_ANSI__ || defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE || defined _GNU_SOURCE \
    || defined _DEFAULT_SOURCE
#define __RCC_EXTENDED 1
#else
#define __RCC_EXTENDED 0
#endif

#if __RCC_EXTENDED || (defined __STDC_VERSION__ && __STDC_VERSION__ >= 199901L)
#define __RCC_C99 1
#else
#define __RCC_C99 0
#endif

#if __RCC_EXTENDED || (defined __STDC_VERSION__ && __STDC_VERSION__ > 201710L)
#define __RCC_C23 1
#else
#define __RCC_C23 0
#endif

#ifdef __cplusplus
#define __BEGIN_DECLS extern "C" {
#define __END_DECLS }
#else
#define __BEGIN_DECLS
#define __END_DECLS
#endif

#define __RCC_NORETURN __attribute__((__noreturn__))
#define __RCC_CONST __attribute__((__const__))
#define __RCC_PURE __attribute__((__pure__))
#define __RCC_MALLOC __attribute__((__malloc__))
#define __RCC_PRINTF(format, first) __attribute__((__format__(__printf__, format, first)))
#define __RCC_SCANF(format, first) __attribute__((__format__(__scanf__, format, first)))

/* Firmware that was written for newlib expects these of this header. */
#ifndef __aligned
#define __aligned(bytes) __attribute__((__aligned__(bytes)))
#endif
#ifndef __always_inline
#define __always_inline __inline__ __attribute__((__always_inline__))
#endif
#ifndef __noinline
#define __noinline __attribute__((__noinline__))
#endif
#ifndef __packed
#define __packed __attribute__((__packed__))
#endif
#ifndef __printflike
#define __printflike(format, first) __RCC_PRINTF(format, first)
#endif
#ifndef __unused
#define __unused __attribute__((__unused__))
#endif
#ifndef __used
#define __used __attribute__((__used__))
#endif
#ifndef __STRING
#define __STRING(words) #words
#endif
#ifndef __CONCAT1
#define __CONCAT1(left, right) left##right
#endif
#ifndef __CONCAT
#define __CONCAT(left, right) __CONCAT1(left, right)
#endif
#ifndef __XSTRING
#define __XSTRING(macro) __STRING(macro)
#endif

#endif
