/* The functions that <ctype.h> defines inline. */

#define __RCC_CTYPE
#include <ctype.h>
