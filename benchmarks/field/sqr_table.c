#include "field/poly.h"

/* Two more bits of the index at each level: 00, 01, 10 and 11 square to 0, 1, 4 and 5. */
#define SQUARES_2(high) (high), (high) + 1, (high) + 4, (high) + 5
#define SQUARES_4(high)                                                                            \
    SQUARES_2(high), SQUARES_2((high) + 0x10), SQUARES_2((high) + 0x40), SQUARES_2((high) + 0x50)
#define SQUARES_6(high)                                                                            \
    SQUARES_4(high), SQUARES_4((high) + 0x100), SQUARES_4((high) + 0x400), SQUARES_4((high) + 0x500)

/* Aligned, so that its cache misses depend on the operands and not on what else was linked. */
_Alignas(256) static const uint16_t square_of_byte[256] = {SQUARES_6(0), SQUARES_6(0x1000),
                                                           SQUARES_6(0x4000), SQUARES_6(0x5000)};

void poly_sqr(uint32_t *r, const uint32_t *a, int n)
{
    for (int i = 0; i < n; i++) {
        const uint32_t word = a[i];
        *r++ = square_of_byte[word & 255] | (uint32_t)square_of_byte[word >> 8 & 255] << 16;
        *r++ = square_of_byte[word >> 16 & 255] | (uint32_t)square_of_byte[word >> 24] << 16;
    }
}
