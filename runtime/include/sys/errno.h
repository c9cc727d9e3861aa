/* Another name for <errno.h>, which newlib has. */

#include <errno.h>
