/* Arithmetic on `double`. */

#define WIDTH 64
#include "support/arithmetic.h"
