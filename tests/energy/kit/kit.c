#include <stdint.h>

uint32_t fetchsum(uint32_t *total, int32_t step, uint64_t loaded)
{
    *total ^= (uint32_t)(loaded >> 32);
    return (uint32_t)loaded ^ (uint32_t)step;
}

void bankput(uint32_t *word, uint32_t i, uint32_t n)
{
    *word ^= n & ~i;
}

void bankout(const uint32_t *bank, uint32_t *stored)
{
    *stored = bank[0] ^ bank[1] ^ bank[2] ^ bank[3];
}
