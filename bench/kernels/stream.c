/* Streams through two arrays of 32 KiB: writes one, adds it to the other, and sums with PLD. */
#include "kernel.h"

enum { WORDS = 8192, LINE_WORDS = 8, AHEAD = 4 * LINE_WORDS };

static uint32_t first[WORDS], second[WORDS + AHEAD];

static uint32_t kernel(void)
{
    uint32_t sum = 0;
    for (uint32_t round = 1; round <= SCALE; round++) {
        for (uint32_t i = 0; i < WORDS; i++)
            first[i] = i * round;
        for (uint32_t i = 0; i < WORDS; i++)
            second[i] += 3 * first[i];
        for (uint32_t i = 0; i < WORDS; i += LINE_WORDS) {
            __builtin_prefetch(&second[i + AHEAD]);
            for (int word = 0; word < LINE_WORDS; word++)
                sum += second[i + word] ^ first[i];
        }
    }
    return sum;
}
