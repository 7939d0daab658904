#include <stdint.h>

uint32_t sumc(uint32_t n, uint32_t m, uint32_t *carry)
{
    const uint64_t sum = (uint64_t)n + m + *carry;
    *carry = sum >> 32;
    return (uint32_t)sum;
}

uint32_t pick(uint32_t n, uint32_t m, uint32_t carry)
{
    return carry ? n : m;
}
void parity(uint32_t n, uint32_t *carry)
{
    *carry = __builtin_parity(n);
}
