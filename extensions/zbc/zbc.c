#include <stdint.h>

uint64_t mulgf(uint32_t n, uint32_t m);

uint32_t clmul(uint32_t a, uint32_t b)
{
    return (uint32_t)mulgf(a, b);
}

uint32_t clmulr(uint32_t a, uint32_t b)
{
    return (uint32_t)(mulgf(a, b) >> 31);
}

uint32_t clmulh(uint32_t a, uint32_t b)
{
    return (uint32_t)(mulgf(a, b) >> 32);
}
