/* Each region does one thing with the secret. */
#include <opgain.h>
#include <stdlib.h>

#define APART __attribute__((noipa))
#define BOX OPGAIN_BOX_BASE

static uint32_t table[4];
static volatile uint32_t sink;

APART static void awaits(uint32_t cycles)
{
    opgain_write32(BOX, cycles);
    sink = opgain_read32(BOX);
}

APART static void polls(uint32_t cycles)
{
    opgain_write32(BOX, cycles);
    while (opgain_read32(BOX + 4) == 0) {
    }
}

APART static void transfers(uint32_t index)
{
    opgain_write32(BOX + 4, opgain_dma_address(&table[index]));
    opgain_wait_for_interrupt();
}

APART static void extends(uint32_t secret)
{
    sink = fetch(table, 4 * secret);
    sink = dawdle(secret) + dawdle(3 - secret); /* so the cycles are equal */
}

APART static void steady(uint32_t secret)
{
    sink = (fetch(table, 4) + dawdle(2)) ^ secret;
    awaits(50);
    polls(50);
    transfers(1);
}

APART static void delayed(uint32_t secret)
{
    opgain_write32(BOX, 200);
    for (uint32_t i = 0; i <= secret; i++)
        sink = i;
    sink = opgain_read32(BOX);
}

#define REGION(id, work)                                                                           \
    opgain_begin(id);                                                                              \
    work;                                                                                          \
    opgain_end(id)

int main(int argc, char **argv)
{
    const uint32_t secret = strtoul(argv[argc - 1], NULL, 10) % 4;
    REGION(1, steady(secret));
    REGION(2, awaits(50 + 20 * secret));
    REGION(3, polls(50 + 40 * secret));
    REGION(4, transfers(secret));
    REGION(5, extends(secret));
    REGION(6, delayed(secret));
    return 0;
}
