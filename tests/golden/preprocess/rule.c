/* run: rcc -MM -MP -MG -MQ $(OUT)/rule.o %s */
#include <stddef.h>
#include "layout.h"
#include "to be #made.h"
