#define WIDTH 64
#include "libc/math/trigonometry.h"
