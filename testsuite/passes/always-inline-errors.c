#define ALWAYS inline __attribute__((always_inline))

extern ALWAYS int recursive(int n) /* { dg-error "inlining failed in call to 'always_inline' 'recursive': it is recursive" } */
{
    return n ? recursive(n - 1) ^ n : 0; /* { dg-message "called from here" } */
}

static ALWAYS int variadic(int n, ...) /* { dg-error "it uses variable argument lists" } */
{
    __builtin_va_list list;
    __builtin_va_start(list, n);
    return __builtin_va_arg(list, int);
}

int caller(void) { return variadic(1, 2); } /* { dg-message "called from here" } */
