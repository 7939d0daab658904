/* The word multiply as CLMUL and CLMULH. */
#include <opgain.h>
#include <stdint.h>

OPGAIN_INLINE uint64_t word_mul(uint32_t a, uint32_t b)
{
    return (uint64_t)zbc_clmulh(a, b) << 32 | zbc_clmul(a, b);
}
