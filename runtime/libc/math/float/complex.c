typedef float real;
#define SUFFIX f
#include "libc/math/complex.h"
