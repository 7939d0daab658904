/* The word multiply as CLMUL and CLMULH. */
#include <opgain.h>
#include <stdint.h>

/* For tuned code, which would otherwise keep the halves in a pair of registers. */
#define WORD_MUL_HALVES(low, high, a, b)                                                           \
    __asm__ volatile("clmul %0, %2, %3\n\tclmulh %1, %2, %3"                                       \
                     : "=&r"(low), "=r"(high)                                                      \
                     : "r"(a), "r"(b))

OPGAIN_INLINE uint64_t word_mul(uint32_t a, uint32_t b)
{
    return (uint64_t)zbc_clmulh(a, b) << 32 | zbc_clmul(a, b);
}
