/* The word multiply as one product on a CKM of 32 bits or more. */
#include "driver.h"

__attribute__((unused)) static inline uint64_t word_mul(uint32_t a, uint32_t b)
{
    return ckm_product32(a, b);
}

__attribute__((unused)) static inline uint64_t word_mac(uint64_t sum, uint32_t a, uint32_t b)
{
    return sum ^ ckm_product32(a, b);
}
