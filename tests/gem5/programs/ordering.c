/* Reaches the device `probe` behind branches that no predictor can learn, and prints what the
   device saw. An access that was repeated, dropped, forwarded or speculated would show. */
#include <opgain.h>
#include <stdio.h>

enum { VALUE = 0, START = 1, TICKET = 4, LOG_LENGTH = 5, LOG = 64 };

static volatile uint32_t *const probe = (volatile uint32_t *)OPGAIN_PROBE_BASE;

__attribute__((noinline)) static uint32_t take_ticket(void)
{
    return probe[TICKET];
}

int main(void)
{
    uint32_t random = 1;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < 100; i++) {
        random = random * 1664525 + 1013904223;
        if (random >> 31)
            sum = 31 * sum + take_ticket();
        probe[VALUE] = random;
        ((volatile uint8_t *)probe)[1] = i;
        if (random >> 30 & 1)
            probe[START] = 3;
        sum = 31 * sum + ((volatile uint16_t *)probe)[0] + probe[VALUE];
    }
    __asm__ volatile("stm %0, {r0, r1}" : : "r"(probe) : "memory");
    const uint32_t length = probe[LOG_LENGTH];
    for (uint32_t i = 0; i < length; i++)
        sum = 31 * sum + probe[LOG + i];
    printf("%lu accesses, %lu tickets, %08lx\n", length, take_ticket(), sum);
    return 0;
}
