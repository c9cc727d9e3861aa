/* run: rcc -E -dD -undef -nostdinc %s */
#include "layout.h"
#define SAME(x) x
    int indented = SAME(1 +
        2) + 3;
SAME(-)SAME(-) SAME(a)SAME(1) SAME(/)/ SAME(()SAME()))
before _Pragma("pack(push, \"1\")") after









far(FROM_SYSTEM(away));
#line 7 "re\"named.c"
__LINE__
