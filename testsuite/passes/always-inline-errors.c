#define ALWAYS inline __attribute__((always_inline))

extern ALWAYS int recursive(int n) /* { dg-error "inlining failed in call to 'always_inline' 'recursive': it is recursive" } */
{
    return n ? recursive(n - 1) ^ n : 0; /* { dg-message "called from here" } */
}

int caller(void) { return recursive(3); }
