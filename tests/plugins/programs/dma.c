/* Uses the device `mover` in every way, and exits with the line at which it first goes wrong. */
#include <opgain.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(holds)                                                                               \
    if (!(holds))                                                                                  \
    exit(__LINE__)

enum { ADDRESS = 0, LENGTH = 4, READ = 8, FILL = 12, TIMER = 16, SUM = 28, SCRATCH = 0x100 };

static uint8_t buffer[1024] __attribute__((aligned(256)));

static void start(uint32_t command, uint32_t data, const uint8_t *bytes, uint32_t length)
{
    opgain_write32(OPGAIN_MOVER_BASE + ADDRESS, opgain_dma_address(bytes));
    opgain_write32(OPGAIN_MOVER_BASE + LENGTH, length);
    opgain_write32(OPGAIN_MOVER_BASE + command, data);
}

int main(void)
{
    uint32_t all = 0;
    for (uint32_t round = 1; round <= 12; round++) {
        const uint32_t first = 1 + rand() % 100, length = 1 + rand() % 200;
        /* DMA sees what is only in the cache, and the core what DMA has written over that. */
        uint32_t sum = 0;
        for (uint32_t i = first - 1; i <= first + length; i++)
            buffer[i] = rand();
        for (uint32_t i = first; i < first + length; i++)
            sum += buffer[i];
        const uint8_t before = buffer[first - 1], after = buffer[first + length];
        start(READ, 0, buffer + first, length);
        CHECK(opgain_wait_for_interrupt() == OPGAIN_MOVER_BASE);
        CHECK(opgain_read32(OPGAIN_MOVER_BASE + SUM) == sum);
        start(FILL, round, buffer + first, length);
        opgain_wait_for_interrupt();
        CHECK(buffer[first + length - 1] == round && buffer[first] == round);
        CHECK(buffer[first - 1] == before && buffer[first + length] == after);
        all += sum;
    }

    /* What DMA writes is not there before its time. */
    start(FILL, 0xee, buffer, sizeof buffer);
    CHECK(((volatile uint8_t *)buffer)[sizeof buffer - 1] == 0);
    opgain_wait_for_interrupt();
    CHECK(buffer[sizeof buffer - 1] == 0xee);

    /* Each interrupt ends one sleep. */
    opgain_write32(OPGAIN_MOVER_BASE + TIMER, 300);
    opgain_write32(OPGAIN_MOVER_BASE + TIMER, 0);
    opgain_wait_for_interrupt();
    opgain_wait_for_interrupt();

    uint32_t out[11], in[12] = {0};
    for (int i = 0; i < 11; i++)
        out[i] = rand();
    opgain_write_words(OPGAIN_MOVER_BASE + SCRATCH, out, 11);
    opgain_read_words(OPGAIN_MOVER_BASE + SCRATCH, in, 9);
    opgain_read_words(OPGAIN_MOVER_BASE + SCRATCH + 36, in + 9, 2);
    CHECK(memcmp(in, out, sizeof out) == 0 && in[11] == 0);

    printf("%lu\n", (unsigned long)all);
    return 0;
}
