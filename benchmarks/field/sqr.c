#include "field/poly.h"

void gf_sqr(const gf_field *f, gf *r, const gf *a)
{
    gf_wide square;
    poly_sqr(square.w, a->w, f->words);
    gf_reduce(f, r, &square);
}
