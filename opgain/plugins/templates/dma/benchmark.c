/* Runs on the simulated core, with the device and without. Both must print the same. */
#include <opgain.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_WORDS 16384

static uint32_t plain[MOST_WORDS], scrambled[MOST_WORDS];

static void scramble(uint32_t *to, const uint32_t *from, uint32_t words)
{
#ifdef ACCEL_MYDEVICE
    opgain_write32(OPGAIN_MYDEVICE_BASE + 0, opgain_dma_address(from));
    opgain_write32(OPGAIN_MYDEVICE_BASE + 4, opgain_dma_address(to));
    opgain_write32(OPGAIN_MYDEVICE_BASE + 8, 4 * words); /* starts it */
    /* The core could do other work here. */
    opgain_wait_for_interrupt();
#else
    for (uint32_t i = 0; i < words; i++) {
        uint32_t word = from[i];
        for (int round = 0; round < 4; round++) {
            word ^= word << 13;
            word ^= word >> 17;
            word ^= word << 5;
        }
        to[i] = word;
    }
#endif
}

int main(int argc, char **argv)
{
    srand(argc > 1 ? strtoul(argv[1], NULL, 10) : 1); /* the seed */
    const uint32_t words = (argc > 2 ? strtoul(argv[2], NULL, 10) : 1024) / 4;
    if (words > MOST_WORDS)
        return 1;
    for (uint32_t i = 0; i < words; i++)
        plain[i] = rand();

    /* The region uses the result too, since what DMA has written is not in the cache. */
    uint32_t checksum = 0;
    opgain_begin(0);
    scramble(scrambled, plain, words);
    for (uint32_t i = 0; i < words; i++)
        checksum = 31 * checksum + scrambled[i];
    OPGAIN_KEEP(checksum);
    opgain_end(0);

    printf("%08lx\n", (unsigned long)checksum);
    return 0;
}
