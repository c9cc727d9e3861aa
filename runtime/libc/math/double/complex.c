typedef double real;
#define SUFFIX
#include "libc/math/complex.h"
