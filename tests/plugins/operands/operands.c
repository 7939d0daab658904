#include <stdint.h>

uint32_t ldsum(uint32_t n, uint32_t loaded)
{
    return n + loaded;
}
uint32_t ldnext(uint32_t n, uint32_t loaded)
{
    return 3 * n + loaded;
}
uint32_t ldbyte(uint32_t loaded)
{
    return loaded + 1;
}
void ldwide(uint32_t *total, uint64_t loaded)
{
    *total += (uint32_t)loaded - (uint32_t)(loaded >> 32);
}
void stsum(uint32_t n, uint32_t m, uint32_t *stored)
{
    *stored = n + m;
}
uint32_t sthalf(uint32_t n, uint32_t *stored)
{
    *stored = n;
    return n >> 16;
}
void stwide(uint32_t total, uint32_t n, uint64_t *stored)
{
    *stored = (uint64_t)total << 32 | n;
}

void xstep(uint32_t *word, uint32_t n, uint32_t i)
{
    *word = 5 * *word + n + i;
}
uint32_t xget(uint32_t word, uint32_t i)
{
    (void)i;
    return word;
}
/* The lane is not read, so it comes in as zero. */
void laneput(uint32_t *lane, uint32_t i, uint32_t n)
{
    (void)i;
    *lane += n;
}
uint32_t laneget(uint32_t lane, uint32_t i)
{
    (void)i;
    return lane;
}
void lanemix(const uint32_t *x, uint32_t *lanes)
{
    for (int i = 0; i < 50; i++)
        lanes[i] += x[i % 10] + 7 * lanes[(i + 49) % 50];
}

uint32_t slow(uint32_t n, uint32_t m, uint32_t *extra_latency)
{
    *extra_latency = m;
    return n + 1;
}

/* Neither of these survives all operands. */
uint32_t peek(uint32_t n)
{
    return *(const volatile uint32_t *)(uintptr_t)n;
}
uint32_t quotient(uint32_t n, uint32_t m)
{
    return n / m;
}
