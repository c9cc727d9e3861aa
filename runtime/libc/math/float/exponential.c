#define WIDTH 32
#include "libc/math/exponential.h"
