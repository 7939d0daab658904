#include "gfmul.h"

void gf_sqr(const gf_field *f, gf *r, const gf *a) /* r = a^2, reduced; r may be a */
{
    product(f, r, a, a);
}
