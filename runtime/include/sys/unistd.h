/* Another name for <unistd.h>, which newlib has. */

#include <unistd.h>
