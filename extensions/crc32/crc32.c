#include <stdint.h>

static uint32_t shift_out(uint32_t remainder, int bits)
{
    while (bits-- > 0)
        remainder = remainder >> 1 ^ (CRC32_POLYNOMIAL & -(remainder & 1));
    return remainder;
}

void crcset(uint32_t *remainder, uint32_t n)
{
    *remainder = n;
}

void crcword(uint32_t *remainder, uint32_t n)
{
    *remainder = shift_out(*remainder ^ n, 32);
}

void crcbyte(uint32_t *remainder, uint32_t n)
{
    *remainder = shift_out(*remainder ^ (n & 0xff), 8);
}

uint32_t crcget(uint32_t remainder)
{
    return remainder;
}
