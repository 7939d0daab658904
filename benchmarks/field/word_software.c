/* The word multiply in plain C. */
#include <stdint.h>

/*
 * Three bits of b at a time index a table of the multiples of a. So that the multiples fit a word,
 * the top two bits of a are left out of the table and added at the end.
 *
 * A function, never inlined, as in a general library; its cycles are the activity "word multiply".
 */
__attribute__((noinline)) uint64_t word_mul(uint32_t a, uint32_t b)
{
    const uint32_t a1 = a & 0x3fffffff;
    const uint32_t a2 = a1 << 1;
    const uint32_t a4 = a1 << 2;
    const uint32_t multiple[8] = {0, a1, a2, a2 ^ a1, a4, a4 ^ a1, a4 ^ a2, a4 ^ a2 ^ a1};

    uint32_t low = multiple[b & 7];
    uint32_t high = 0;
#pragma GCC unroll 10
    for (int shift = 3; shift < 32; shift += 3) {
        const uint32_t part = multiple[b >> shift & 7];
        low ^= part << shift;
        high ^= part >> (32 - shift);
    }
#pragma GCC unroll 2
    for (int shift = 30; shift < 32; shift++) {
        const uint32_t part = b & -(a >> shift & 1);
        low ^= part << shift;
        high ^= part >> (32 - shift);
    }
    return (uint64_t)high << 32 | low;
}

static inline __attribute__((always_inline)) uint64_t word_mac(uint64_t sum, uint32_t a, uint32_t b)
{
    return sum ^ word_mul(a, b);
}

#include "field/word_products.h"
