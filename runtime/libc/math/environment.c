/* <fenv.h>. An environment is the register fcsr. */

#include <fenv.h>

#include "support/common.h"

enum { MODE_SHIFT = 5, LAST_MODE = HAS_FLOAT_STATUS ? TO_NEAREST_AWAY : TO_NEAREST };

INLINE fenv_t status(void)
{
    fenv_t value = 0;
#if HAS_FLOAT_STATUS
    __asm__ volatile("frcsr %0" : "=r"(value));
#endif
    return value;
}

/* Returns 0, for success. */
INLINE int set_status([[maybe_unused]] fenv_t value)
{
#if HAS_FLOAT_STATUS
    __asm__ volatile("fscsr %0" : : "r"(value));
#endif
    return 0;
}

INLINE int set_flags(int which, int flags)
{
    return set_status(status() ^ ((status() ^ flags) & which & FE_ALL_EXCEPT));
}

int feclearexcept(int which) { return set_flags(which, 0); }
int feraiseexcept(int which) { return set_flags(which, which); }
int fetestexcept(int which) { return status() & which & FE_ALL_EXCEPT; }
int fegetexceptflag(fexcept_t *flags, int which) { return *flags = fetestexcept(which), 0; }
int fesetexceptflag(const fexcept_t *flags, int which) { return set_flags(which, *flags); }
int fegetround(void) { return rounding_mode(); }
int fesetround(int mode)
{
    return (unsigned)mode > LAST_MODE || set_status(fetestexcept(FE_ALL_EXCEPT) | mode << MODE_SHIFT);
}
int fegetenv(fenv_t *environment) { return *environment = status(), 0; }
int fesetenv(const fenv_t *environment) { return set_status(environment == FE_DFL_ENV ? 0 : *environment); }
int feholdexcept(fenv_t *environment) { return fegetenv(environment) || feclearexcept(FE_ALL_EXCEPT); }

int feupdateenv(const fenv_t *environment)
{
    int flags = fetestexcept(FE_ALL_EXCEPT);
    return fesetenv(environment) || feraiseexcept(flags);
}
