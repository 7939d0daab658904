#include <stdint.h>

uint32_t ldindex(uint32_t n, uint32_t loaded)
{
    return n + loaded;
}
uint32_t ldtied(uint32_t n, uint32_t m, uint32_t loaded)
{
    return (n ^ m) + loaded;
}
uint32_t ldchase(uint32_t q, uint32_t loaded)
{
    return (q + loaded) % 16;
}
uint32_t ldoffset(uint32_t k, uint32_t loaded)
{
    return loaded >> k;
}
uint32_t ldahead(uint32_t loaded)
{
    return ~loaded;
}
uint32_t ldstride(uint32_t loaded)
{
    return loaded + 1;
}
uint64_t ldback(uint64_t loaded)
{
    return loaded * 3;
}
uint32_t ldslow(uint32_t n, uint32_t loaded)
{
    return n * loaded;
}
void stindex(uint32_t n, uint32_t *stored)
{
    *stored = ~n;
}
uint32_t stpush(uint32_t n, uint32_t *stored)
{
    *stored = n + 5;
    return n >> 1;
}
void ststep(uint32_t n, uint32_t *stored)
{
    *stored = n >> 8;
}
void stslow(uint32_t n, uint32_t *stored)
{
    *stored = n * n;
}
