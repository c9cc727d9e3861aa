typedef long double real;
#define SUFFIX l
#include "libc/math/complex.h"
