/* The word multiply as one MULGF. */
#include "halves.h"

#include <opgain.h>
#include <stdint.h>

OPGAIN_INLINE uint64_t word_mul(uint32_t a, uint32_t b)
{
    return mulgf(a, b);
}
