/* <cstdlib>, for a GCC that has no C++ library. */
#include <stdlib.h>

namespace std {
using ::size_t; using ::div_t; using ::ldiv_t; using ::lldiv_t; using ::abort; using ::abs; using ::atexit;
using ::atof; using ::atoi; using ::atol; using ::atoll; using ::bsearch; using ::calloc; using ::div; using ::exit;
using ::free; using ::getenv; using ::labs; using ::ldiv; using ::llabs; using ::lldiv; using ::malloc; using ::qsort;
using ::rand; using ::realloc; using ::srand; using ::strtod; using ::strtof; using ::strtol; using ::strtold;
using ::strtoll; using ::strtoul; using ::strtoull;
}
