/* Walks a random cycle through 256 KiB, then sums it in order: cache misses of both kinds. */
#include "kernel.h"

enum { COUNT = 65536 };
static uint32_t next[COUNT];

static uint32_t kernel(void)
{
    uint32_t sum = 0, at = 0;
    for (uint32_t i = 0; i < COUNT; i++)
        next[i] = (i * 5 + 12345) % COUNT;
    for (int round = 0; round < SCALE; round++) {
        for (int step = 0; step < 20000; step++)
            sum += at = next[at];
        for (int i = 0; i < COUNT; i++)
            sum = (sum << 1 | sum >> 31) ^ next[i];
    }
    return sum;
}
