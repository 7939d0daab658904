/* hessian_mul where no coprocessor's driver replaces it. */
#include "families/hessian.h"

void hessian_mul(const hessian_curve *c, hessian_point *r, const scalar *k, const hessian_point *p)
{
    hessian_mul_generic(c, r, k, p);
}
