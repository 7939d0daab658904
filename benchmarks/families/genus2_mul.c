/* g2_mul where no coprocessor's driver replaces it. */
#include "families/genus2.h"

void g2_mul(const g2_curve *c, g2_divisor *r, const scalar *k, const g2_divisor *p)
{
    g2_mul_generic(c, r, k, p);
}
