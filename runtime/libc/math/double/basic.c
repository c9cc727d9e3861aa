#define WIDTH 64
#include "libc/math/basic.h"
