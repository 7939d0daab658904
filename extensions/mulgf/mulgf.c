#include <stdint.h>

/*
 * Integer products of every fourth bit. At most eight bits meet in a column, so their sum fits in
 * the gap before the next, and its lowest bit is their parity.
 */
static uint64_t portable_product(uint32_t n, uint32_t m)
{
    const uint64_t comb = 0x1111111111111111;
    uint64_t product = 0;
    for (unsigned column = 0; column < 4; column++) {
        uint64_t sum = 0;
        for (unsigned i = 0; i < 4; i++)
            sum ^= (n & comb << i) * (m & comb << ((column - i) & 3));
        product |= sum & comb << column;
    }
    return product;
}

uint64_t mulgf(uint32_t n, uint32_t m)
{
#if defined(__x86_64__) && !defined(MULGF_PORTABLE)
    /* Asked on every call, for one load: the same file may run on another node of a cluster. */
    if (__builtin_expect(__builtin_cpu_supports("pclmul") != 0, 1)) {
        uint64_t product = n;
        __asm__ volatile("pclmulqdq $0, %1, %0" : "+x"(product) : "x"((uint64_t)m));
        return product;
    }
#endif
    return portable_product(n, m);
}

uint64_t macgf(uint64_t sum, uint32_t n, uint32_t m)
{
    return sum ^ mulgf(n, m);
}
