/* The round functions of AES and SM4.  Their substitution boxes are computed from their definitions.  */
#include <stdint.h>

enum { AES_POLYNOMIAL = 0x11b, SM4_POLYNOMIAL = 0x1f5 };
enum box { ENCRYPTING, DECRYPTING, SM4 };

/* The product in GF(256).  */
static unsigned multiply(unsigned left, unsigned right, unsigned polynomial)
{
    unsigned product = 0;
    for (; right; right >>= 1, left = left << 1 ^ (left >> 7) * polynomial)
        product ^= (right & 1) * left;
    return product;
}

/* The 254th power is the inverse, and leaves zero as it is.  */
static unsigned invert(unsigned value, unsigned polynomial)
{
    unsigned inverse = 1;
    for (int step = 0; step < 7; step++) {
        value = multiply(value, value, polynomial);
        inverse = multiply(inverse, value, polynomial);
    }
    return inverse;
}

/* The sum of the rotations of a byte by each count whose bit is set.  */
static unsigned circulant(unsigned byte, unsigned counts)
{
    return multiply(byte, counts, 0x101);
}

static unsigned substitute(uint8_t byte, enum box box)
{
    /* An entry is worked out when it is first needed, and then has bit 8 set.  */
    static uint16_t known[3][256];
    if (!known[box][byte]) {
        if (box == ENCRYPTING)
            known[box][byte] = 0x163 ^ circulant(invert(byte, AES_POLYNOMIAL), 0x1f);
        else if (box == DECRYPTING)
            known[box][byte] = 0x100 ^ invert(circulant(byte, 0x4a) ^ 0x05, AES_POLYNOMIAL);
        else
            known[box][byte] = 0x1d3 ^ circulant(invert(circulant(byte, 0xcb) ^ 0xd3, SM4_POLYNOMIAL), 0xcb);
    }
    return known[box][byte] & 0xff;
}

static uint32_t rotate(uint32_t word, unsigned bytes)
{
    return word << 8 * bytes | word >> (-8 * bytes & 31);
}

static uint32_t mix_column(uint32_t column, enum box box)
{
    uint32_t factors = box == DECRYPTING ? 0x0b0d090e : 0x03010102, mixed = 0;
    for (unsigned row = 0; column; row++, column >>= 8)
        for (unsigned at = 0; at < 4; at++)
            mixed ^= rotate(multiply(column & 0xff, factors >> 8 * at & 0xff, AES_POLYNOMIAL), (row + at) % 4);
    return mixed;
}

static uint64_t mix_columns(uint64_t columns, enum box box)
{
    return (uint64_t)mix_column(columns >> 32, box) << 32 | mix_column(columns, box);
}

/* The first two columns of the state, after its rows are shifted and its bytes substituted.  */
static uint64_t shift_and_substitute(uint64_t low, uint64_t high, enum box box)
{
    uint64_t columns = 0;
    for (unsigned to = 0; to < 8; to++) {
        unsigned from = (to + to % 4 * (box == DECRYPTING ? 12 : 4)) % 16;
        columns |= (uint64_t)substitute((from < 8 ? low : high) >> 8 * (from % 8), box) << 8 * to;
    }
    return columns;
}

/* Each of these adds what one byte of rs2 gives to rs1.  */
#define BY_BYTE(name, box, value)                                      \
    uint32_t name(uint32_t rs1, uint32_t rs2, unsigned byte_select)    \
    {                                                                  \
        uint32_t x = substitute(rs2 >> 8 * byte_select, box);          \
        return rs1 ^ rotate(value, byte_select);                       \
    }

BY_BYTE(aes32esi, ENCRYPTING, x)
BY_BYTE(aes32dsi, DECRYPTING, x)
BY_BYTE(aes32esmi, ENCRYPTING, mix_column(x, ENCRYPTING))
BY_BYTE(aes32dsmi, DECRYPTING, mix_column(x, DECRYPTING))
BY_BYTE(sm4ed, SM4, x ^ x << 8 ^ x << 2 ^ x << 18 ^ (x & 0x3f) << 26 ^ (x & 0xc0) << 10)
BY_BYTE(sm4ks, SM4, x ^ (x & 0x07) << 29 ^ (x & 0xfe) << 7 ^ (x & 0x01) << 23 ^ (x & 0xf8) << 13)

uint64_t aes64es(uint64_t rs1, uint64_t rs2) { return shift_and_substitute(rs1, rs2, ENCRYPTING); }
uint64_t aes64ds(uint64_t rs1, uint64_t rs2) { return shift_and_substitute(rs1, rs2, DECRYPTING); }
uint64_t aes64esm(uint64_t rs1, uint64_t rs2) { return mix_columns(aes64es(rs1, rs2), ENCRYPTING); }
uint64_t aes64dsm(uint64_t rs1, uint64_t rs2) { return mix_columns(aes64ds(rs1, rs2), DECRYPTING); }
uint64_t aes64im(uint64_t rs1) { return mix_columns(rs1, DECRYPTING); }

uint64_t aes64ks1i(uint64_t rs1, unsigned round_number)
{
    uint32_t word = rs1 >> 32, result = 0;
    if (round_number != 10) {
        word = rotate(word, 3);
        result = round_number < 8 ? 1u << round_number : multiply(0x80, 1 << (round_number - 7), AES_POLYNOMIAL);
    }
    for (unsigned at = 0; at < 32; at += 8)
        result ^= substitute(word >> at, ENCRYPTING) << at;
    return result * 0x100000001;
}

uint64_t aes64ks2(uint64_t rs1, uint64_t rs2)
{
    uint32_t low = rs1 >> 32 ^ rs2;
    return (low ^ rs2 >> 32) << 32 | low;
}
