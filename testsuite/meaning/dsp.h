#include <stdint.h>

uint32_t crc_byte(uint32_t rs1, uint8_t rs2)
{
    rs1 ^= rs2;
    for (int bit = 0; bit < 8; bit++)
        rs1 = rs1 >> 1 ^ (0xedb88320 & -(rs1 & 1));
    return rs1;
}

/* rs1 / 65536, modulo 3329.  */
int16_t montgomery(int32_t rs1)
{
    int16_t multiple = (int16_t)rs1 * -3327;
    return (rs1 - multiple * 3329) >> 16;
}

/* The product in the field of AES.  */
uint8_t field_product(uint8_t rs1, uint8_t rs2)
{
    unsigned product = 0;
    for (int bit = 7; bit >= 0; bit--)
        product = product << 1 ^ (product & 0x80 ? 0x11b : 0) ^ (rs2 >> bit & 1 ? rs1 : 0);
    return product;
}
