/*
 * The instruction's meaning, which runs on the host. It takes the hidden words (a pointer to each
 * that it writes), then the registers that it reads, then the immediates, and returns its result.
 */
#include <stdint.h>

uint32_t myop(uint32_t *total, uint32_t n, uint32_t m, uint32_t weight)
{
    const uint32_t lane = (1U << MYOP_LANE) - 1;
    for (int shift = 0; shift < 32; shift += MYOP_LANE)
        if ((n ^ m) >> shift & lane)
            *total += weight;
    return *total;
}
