/* Memory that lasts until the function returns. */

#ifndef _RCC_LIBC_ALLOCA_H
#define _RCC_LIBC_ALLOCA_H

#undef alloca
#define alloca(size) __builtin_alloca(size)

#endif
