/* edwards_mul where no coprocessor's driver replaces it. */
#include "families/edwards.h"

void edwards_mul(const edwards_curve *c, edwards_point *r, const scalar *k, const edwards_point *p)
{
    edwards_mul_generic(c, r, k, p);
}
