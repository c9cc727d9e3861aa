/* Integer types (C23 7.22). A hosted program gets the C library's, which its other headers agree with. */

#ifndef _RCC_STDINT_H
#define _RCC_STDINT_H

#if __STDC_HOSTED__ && __has_include_next(<stdint.h>)
#include_next <stdint.h>
#else
#include "stdint-gcc.h"
#endif

#endif
