#include "gfmul.h"

void gf_mul(const gf_field *f, gf *r, const gf *a, const gf *b)
{
    product(f, r, a, b);
}
