#define WIDTH 64
#include "libc/math/exponential.h"
