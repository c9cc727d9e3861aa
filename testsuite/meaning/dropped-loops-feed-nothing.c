/* One match takes in a loop and the rotation after it, so the other cannot start between those.  */
/* { dg-do run } */
/* { dg-options "-O2 -fmd=dsp.md" } */
#include "twice.h"

static unsigned kept;
static const unsigned char table[256] = { 1, 2, 3, 5, 8, 13 };

TWICE(counted_crc, unsigned, unsigned, {
    unsigned r = a ^ (b & 255);
    r = r >> 8 | r << 24;
    for (int i = 0; i < 8; i++)
        r = ((r >> 1 | r << 31) & ~0x800000u) ^ (0x20edb883 & -(r >> 24 & 1));
    r = __builtin_bswap32(r);
    kept = r = __builtin_bswap32(r >> 8 | r << 24);
    r -= r >> 1 & 0x55555555;
    r = (r & 0x33333333) + (r >> 2 & 0x33333333);
    return ((r + (r >> 4)) & 0xf0f0f0f) * 0x1010101 >> 24;
})
TWICE(address_comes_first, int, int, { const unsigned char *p = &table[a & 255]; return b > 5 ? *p + 1 : b < 0 ? *p * 3 : 0; })
