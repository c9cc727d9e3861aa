/* <cstddef>, for a GCC that has no C++ library. */
#include <stddef.h>

namespace std {
using ::size_t; using ::ptrdiff_t;
}
