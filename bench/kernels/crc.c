/* A bitwise and a table-driven CRC-32 over bytes: predicated instructions and byte loads. */
#include "kernel.h"

static uint8_t data[6000];
static uint32_t table[256];

static uint32_t kernel(void)
{
    uint32_t seed = 5, slow = ~0u, fast = ~0u;
    for (unsigned i = 0; i < sizeof data; i++)
        data[i] = next_random(&seed);
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t value = byte;
        for (int bit = 0; bit < 8; bit++)
            value = value & 1 ? value >> 1 ^ 0xedb88320 : value >> 1;
        table[byte] = value;
    }
    for (int round = 0; round < SCALE; round++)
        for (unsigned i = 0; i < sizeof data; i++) {
            slow ^= data[i];
            for (int bit = 0; bit < 8; bit++)
                slow = slow & 1 ? slow >> 1 ^ 0xedb88320 : slow >> 1;
            fast = fast >> 8 ^ table[(fast ^ data[i]) & 255];
        }
    return slow + fast;
}
