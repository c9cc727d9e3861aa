/* The floating-point environment (C23 7.6). Without hardware, there are no flags and one rounding mode. */

#ifndef _RCC_LIBC_FENV_H
#define _RCC_LIBC_FENV_H

typedef unsigned int fenv_t, fexcept_t;

#define FE_TONEAREST 0
#define FE_DFL_ENV ((const fenv_t *)-1)

#if defined __riscv_flen || defined __riscv_zfinx
#define FE_TOWARDZERO 1
#define FE_DOWNWARD 2
#define FE_UPWARD 3
#define FE_TONEARESTFROMZERO 4
#define FE_INEXACT 1
#define FE_UNDERFLOW 2
#define FE_OVERFLOW 4
#define FE_DIVBYZERO 8
#define FE_INVALID 16
#define FE_ALL_EXCEPT 31
#else
#define FE_ALL_EXCEPT 0
#endif

int feclearexcept(int);
int fegetexceptflag(fexcept_t *, int);
int feraiseexcept(int);
int fesetexceptflag(const fexcept_t *, int);
int fetestexcept(int);
int fegetround(void);
int fesetround(int);
int fegetenv(fenv_t *);
int feholdexcept(fenv_t *);
int fesetenv(const fenv_t *);
int feupdateenv(const fenv_t *);

#endif
