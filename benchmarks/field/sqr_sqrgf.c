/* Squaring with the bit-interleave instruction of the extension sqrgf. */
#include "field/poly.h"

#include <opgain.h>

#ifndef OPGAIN_HAS_SQRGF
#error "sqr=sqrgf needs its extension: add --extension sqrgf"
#endif

void poly_sqr(uint32_t *r, const uint32_t *a, int n)
{
    for (int i = 0; i < n; i++) {
        const uint64_t square = sqrgf(a[i]);
        *r++ = (uint32_t)square;
        *r++ = (uint32_t)(square >> 32);
    }
}
