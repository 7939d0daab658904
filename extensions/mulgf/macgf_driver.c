/* The word multiply as one MULGF, or one MACGF where the product is added to a sum. */
#include "halves.h"

#include <opgain.h>
#include <stdint.h>

OPGAIN_INLINE uint64_t word_mul(uint32_t a, uint32_t b)
{
    return mulgf(a, b);
}

OPGAIN_INLINE uint64_t word_mac(uint64_t sum, uint32_t a, uint32_t b)
{
    return macgf(sum, a, b);
}
