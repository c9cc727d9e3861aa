#define WIDTH 32
#include "libc/math/trigonometry.h"
