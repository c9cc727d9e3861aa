/* run: rcc -E -Wundef -Werror=undef -o %t/out.i %s */
#include "trails.h"
#define OUTER (1 + INNER)
#if OUTER
#endif
#define OUTER	2
