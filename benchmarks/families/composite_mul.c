/* composite_mul where no coprocessor's driver replaces it. */
#include "families/composite.h"

void composite_mul(const composite_curve *c, composite_point *r, const scalar *k,
                   const composite_point *p)
{
    composite_mul_generic(c, r, k, p);
}
