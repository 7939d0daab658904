/* The word multiply as one MULGF. */
#include <opgain.h>
#include <stdint.h>

OPGAIN_INLINE uint64_t word_mul(uint32_t a, uint32_t b)
{
    return mulgf(a, b);
}

OPGAIN_INLINE uint64_t word_mac(uint64_t sum, uint32_t a, uint32_t b)
{
    return sum ^ mulgf(a, b);
}

#include "field/word_products.h"
