/* The word multiply on a CKM of under 32 bits: Karatsuba's halving, until the pieces fit. */
#include "driver.h"
#include "programs/harness.h"

static uint32_t width;

void driver_setup(const gf_field *field, const ec_curve *curve)
{
    (void)field;
    (void)curve;
    width = CKM_REGISTER(uint32_t, CKM_WIDTH);
}

/* For `bits` of 8 or fewer. */
static uint32_t word_mul_bits(uint32_t a, uint32_t b, uint32_t bits)
{
    const uint32_t mask = (1U << bits) - 1;
    if (bits <= width)
        return ckm_product8(a & mask, b & mask);
    const uint32_t half = bits / 2;
    const uint32_t low = word_mul_bits(a, b, half);
    const uint32_t high = word_mul_bits(a >> half, b >> half, half);
    const uint32_t middle = word_mul_bits(a ^ a >> half, b ^ b >> half, half);
    return low ^ (low ^ middle ^ high) << half ^ high << bits;
}

OPGAIN_INLINE uint32_t word_mul_8(uint32_t a, uint32_t b, uint32_t piece)
{
    return piece == 8 ? ckm_product8(a, b) : word_mul_bits(a, b, 8);
}

OPGAIN_INLINE uint32_t word_mul_16(uint32_t a, uint32_t b, uint32_t piece)
{
    if (piece == 16)
        return ckm_product16(a, b);
    const uint32_t low = word_mul_8(a, b, piece);
    const uint32_t high = word_mul_8(a >> 8, b >> 8, piece);
    const uint32_t middle = word_mul_8(a ^ a >> 8, b ^ b >> 8, piece);
    return low ^ (low ^ middle ^ high) << 8 ^ high << 16;
}

/* `piece` is a constant at every call, so that each copy is straight-line code. */
OPGAIN_INLINE uint64_t word_mul_32(uint32_t a, uint32_t b, uint32_t piece)
{
    const uint32_t low = word_mul_16(a, b, piece);
    const uint32_t high = word_mul_16(a >> 16, b >> 16, piece);
    const uint32_t middle = word_mul_16(a ^ a >> 16, b ^ b >> 16, piece);
    return low ^ (uint64_t)(low ^ middle ^ high) << 16 ^ (uint64_t)high << 32;
}

static uint64_t word_mul(uint32_t a, uint32_t b)
{
    if (width >= 16)
        return word_mul_32(a, b, 16);
    return width >= 8 ? word_mul_32(a, b, 8) : word_mul_32(a, b, 0);
}

__attribute__((unused)) static inline uint64_t word_mac(uint64_t sum, uint32_t a, uint32_t b)
{
    return sum ^ word_mul(a, b);
}
