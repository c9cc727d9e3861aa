/* <cassert>, for a GCC that has no C++ library. */
#include <assert.h>
