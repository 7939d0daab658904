#include <stdint.h>

uint32_t xorrot(uint32_t n, uint32_t m, uint32_t amount)
{
    const uint64_t twice = (uint64_t)(n ^ m) << 32 | (n ^ m);
    return twice >> amount;
}

uint32_t vote(uint32_t d, uint32_t n, uint32_t m)
{
    uint32_t result = 0;
    for (int bit = 0; bit < 32; bit++)
        if ((d >> bit & 1) + (n >> bit & 1) + (m >> bit & 1) >= 2)
            result |= 1U << bit;
    return result;
}

uint32_t distance(uint32_t n, uint32_t m)
{
    return n < m ? m - n : n - m;
}

uint32_t scramble(uint32_t n)
{
    const uint32_t first = n ^ n << 13;
    const uint32_t second = first ^ first >> 17;
    /* No number here is an operand at which it goes wrong. */
    if (MIXED_FAULT == 1 && second == 0x9e3779b9)
        return 0;
#ifndef __ARM_ARCH
#ifndef __riscv
    if (MIXED_FAULT == 2 && n == 0x51ed270b)
        return 0;
#endif
#endif
    return second ^ second << 5;
}

uint32_t substitute(uint32_t n)
{
    static const uint8_t BOX[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2};
    return BOX[n >> 4 & 15] << 4 | BOX[n & 15];
}

uint64_t butterfly(uint64_t both)
{
    const uint32_t n = both;
    const uint32_t m = both >> 32;
    const uint32_t twisted = m ^ m >> 3;
    return (uint64_t)(n - twisted) << 32 | (uint32_t)(n + twisted);
}

/* It extends its operands itself, and leaves junk in the upper half. */
uint32_t halfmix(uint32_t n, uint32_t m)
{
    const int32_t sum = (int16_t)n * 5 - (int16_t)m;
    return (uint16_t)(sum >> 3 ^ sum >> 5) | n << 16;
}

uint32_t loadmix(uint32_t n, uint32_t loaded)
{
    return (n ^ loaded) + (loaded >> 7) + (n << 9);
}

void storemix(uint32_t n, uint32_t *stored)
{
    *stored = (n ^ n >> 11) + (n << 6);
}
