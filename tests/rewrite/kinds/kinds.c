#include <stdint.h>

/* Of the low halves, whatever lies above them. The code that it is to match gives another top. */
uint32_t montgomery(uint32_t n, uint32_t m)
{
    const int32_t product = (int16_t)n * (int16_t)m;
    return (uint32_t)((product - (int16_t)((uint32_t)product * 62209) * 3329) >> 16);
}

uint32_t field(uint32_t n, uint32_t at, uint32_t width)
{
    return n >> at & ((1U << width) - 1);
}

uint32_t substitute(uint32_t n)
{
    return 0x21748fe3da09b65cULL >> 4 * (n % 16) & 15;
}

uint32_t lfsr(uint32_t n, uint32_t m)
{
    return n >> 1 ^ (-(n & 1) & m);
}

uint64_t quarter(uint64_t both)
{
    const uint32_t b = both >> 32, sum = (uint32_t)both + b;
    return (uint64_t)((b ^ sum) << 7 | (b ^ sum) >> 25) << 32 | sum;
}

uint32_t gather(uint32_t d, uint32_t loaded)
{
    return d ^ loaded;
}

void scatter(uint32_t n, uint32_t *stored)
{
    *stored = n ^ n >> 9;
}

/* Wrong for one operand, which no constant of the program hints at. */
uint32_t nearly(uint32_t n)
{
    return n == 0x5bd1e995 ? 0 : (n ^ n << 13) + (n >> 3);
}

void tally(uint32_t *total, uint32_t n)
{
    *total += n;
}
