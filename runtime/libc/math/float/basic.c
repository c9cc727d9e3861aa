#define WIDTH 32
#include "libc/math/basic.h"
