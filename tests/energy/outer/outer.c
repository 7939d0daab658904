#include <stdint.h>

uint64_t gather(uint32_t *total, uint32_t low, uint32_t a, uint32_t b)
{
    *total += a;
    return (uint64_t)*total * (b | 1) + low;
}
uint32_t dawdle(uint32_t a, uint32_t twist, uint32_t *extra_latency)
{
    *extra_latency = a % 4;
    return ~a + twist;
}
uint32_t plainxor(uint32_t a, uint32_t b)
{
    return a ^ b;
}
uint32_t plainload(uint32_t loaded)
{
    return loaded;
}
void plainstore(uint32_t a, uint32_t *stored)
{
    *stored = a;
}
void widestore(uint32_t total, uint32_t a, uint64_t *stored)
{
    *stored = (uint64_t)total << 32 | a;
}
