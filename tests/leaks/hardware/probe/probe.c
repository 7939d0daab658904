#include <stdint.h>

uint32_t fetch(uint32_t loaded)
{
    return loaded;
}

uint32_t dawdle(uint32_t n, uint32_t *extra_latency)
{
    *extra_latency = n % 4;
    return n;
}
