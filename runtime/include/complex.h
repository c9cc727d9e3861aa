/* Complex arithmetic (C23 7.3). */

#ifndef _RCC_LIBC_COMPLEX_H
#define _RCC_LIBC_COMPLEX_H

#define complex _Complex
#define _Complex_I (__extension__ 1.0iF)
#define I _Complex_I
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))

#define __RCC_COMPLEX(shape, name) shape(double, name); shape(float, name##f); shape(long double, name##l)
#define __RCC_TO_COMPLEX(type, name) type _Complex (name)(type _Complex)
#define __RCC_TO_REAL(type, name) type (name)(type _Complex)
#define __RCC_OF_TWO(type, name) type _Complex (name)(type _Complex, type _Complex)

__RCC_COMPLEX(__RCC_TO_COMPLEX, cacos);
__RCC_COMPLEX(__RCC_TO_COMPLEX, casin);
__RCC_COMPLEX(__RCC_TO_COMPLEX, catan);
__RCC_COMPLEX(__RCC_TO_COMPLEX, ccos);
__RCC_COMPLEX(__RCC_TO_COMPLEX, csin);
__RCC_COMPLEX(__RCC_TO_COMPLEX, ctan);
__RCC_COMPLEX(__RCC_TO_COMPLEX, cacosh);
__RCC_COMPLEX(__RCC_TO_COMPLEX, casinh);
__RCC_COMPLEX(__RCC_TO_COMPLEX, catanh);
__RCC_COMPLEX(__RCC_TO_COMPLEX, ccosh);
__RCC_COMPLEX(__RCC_TO_COMPLEX, csinh);
__RCC_COMPLEX(__RCC_TO_COMPLEX, ctanh);
__RCC_COMPLEX(__RCC_TO_COMPLEX, cexp);
__RCC_COMPLEX(__RCC_TO_COMPLEX, clog);
__RCC_COMPLEX(__RCC_TO_COMPLEX, csqrt);
__RCC_COMPLEX(__RCC_TO_COMPLEX, conj);
__RCC_COMPLEX(__RCC_TO_COMPLEX, cproj);
__RCC_COMPLEX(__RCC_TO_REAL, cabs);
__RCC_COMPLEX(__RCC_TO_REAL, carg);
__RCC_COMPLEX(__RCC_TO_REAL, cimag);
__RCC_COMPLEX(__RCC_TO_REAL, creal);
__RCC_COMPLEX(__RCC_OF_TWO, cpow);

#endif
