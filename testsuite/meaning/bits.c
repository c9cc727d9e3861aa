/* { dg-do run } */
/* { dg-options "-O2 -fwrapv -fmd=dsp.md" } */
#include "twice.h"

TWICE(reverse_loop, unsigned, unsigned, { unsigned r = 0; for (int i = 0; i < 32; i++, a >>= 1) r = r << 1 | (a & 1); return r; })
TWICE(reverse_tests, unsigned, unsigned, { unsigned r = 0; for (int i = 0; i < 32; i++) if (a & 1u << i) r |= 0x80000000u >> i; return r; })
TWICE(reverse_swaps, unsigned, unsigned, {
    a = a >> 16 | a << 16;
    a = (a & 0xff00ff00) >> 8 | (a & 0x00ff00ff) << 8;
    a = (a & 0xf0f0f0f0) >> 4 | (a & 0x0f0f0f0f) << 4;
    a = (a & 0xcccccccc) >> 2 | (a & 0x33333333) << 2;
    return (a & 0xaaaaaaaa) >> 1 | (a & 0x55555555) << 1;
})
/* { dg-final { scan-assembler-times {\td\.reverse\t} 3 } } */

TWICE(count_product, int, unsigned, {
    a -= a >> 1 & 0x55555555;
    a = (a & 0x33333333) + (a >> 2 & 0x33333333);
    return ((a + (a >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
})
TWICE(count_until_none, int, unsigned, { int n = 0; for (; a; a >>= 1) n += a & 1; return n; })
/* { dg-final { scan-assembler-times {\td\.count\t} 2 } } */

static const uint32_t nibbles[16] = {
    0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4, 0x4db26158, 0x5005713c,
    0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c, 0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c,
};
TWICE(crc_table, unsigned, unsigned, { a = a >> 4 ^ nibbles[(a ^ b) & 15]; return a >> 4 ^ nibbles[(a ^ b >> 4) & 15]; })
TWICE(crc_serial, unsigned, unsigned, { for (int i = 0; i < 8; i++, b >>= 1) if ((a ^ b) & 1) a = a >> 1 ^ 0xedb88320; else a >>= 1; return a; })
TWICE(crc_product, unsigned, unsigned, { int i = 8; do a = a >> 1 ^ (a & 1) * 0xedb88320; while (--i); return a; })
/* { dg-final { scan-assembler-times {\td\.crc\t} 3 } } */

TWICE(field_until_none, uint8_t, uint8_t, { uint8_t p = 0; while (b) { if (b & 1) p ^= a; a = a & 0x80 ? a << 1 ^ 0x1b : a << 1; b >>= 1; } return p; })
/* { dg-final { scan-assembler-times {\td\.field\t} 1 } } */
