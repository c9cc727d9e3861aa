/* Diagnostics (C23 7.2). Each inclusion looks at NDEBUG anew. */

#include <sys/cdefs.h>

void __assert_func(const char *, int, const char *, const char *) __RCC_NORETURN;

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_func(__FILE__, __LINE__, __extension__ __func__, #__VA_ARGS__))
#endif

#if defined __STDC_VERSION__ && __STDC_VERSION__ >= 201112L && __STDC_VERSION__ <= 201710L
#define static_assert _Static_assert
#endif
