/* Complex products and quotients, with the infinities of C's Annex G, and powers with an integer exponent. */

#include "support/common.h"

#define real float
#define LETTER s
#define SUFFIX f
#define LIMIT(name) __FLT_##name##__
#include "support/complex.h"

#define real double
#define LETTER d
#define SUFFIX
#define LIMIT(name) __DBL_##name##__
#include "support/complex.h"

#define real long double
#define LETTER t
#define SUFFIX l
#define LIMIT(name) __LDBL_##name##__
#include "support/complex.h"
