#include "field/poly.h"

void gf_mul(const gf_field *f, gf *r, const gf *a, const gf *b)
{
    if (f->mul == GF_MONTGOMERY) {
        /* Elements are not kept in Montgomery form, so a second pass cancels the first's 1 / R. */
        poly_mul_montgomery(f, r, a, b);
        poly_mul_montgomery(f, r, r, &f->radix_squared);
        return;
    }
    gf_wide product;
    if (f->mul == GF_KARATSUBA)
        poly_mul_karatsuba(product.w, a->w, b->w, f->words);
    else if (f->mul == GF_SCHOOLBOOK)
        poly_mul_schoolbook(product.w, a->w, b->w, f->words);
    else
        poly_mul_comb(product.w, a->w, b->w, f->words, 2 + (int)f->mul - GF_COMB2);
    gf_reduce(f, r, &product);
}
