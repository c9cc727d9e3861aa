/* The allocator is declared in <stdlib.h>. */

#include <stdlib.h>
