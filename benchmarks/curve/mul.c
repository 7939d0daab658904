#include "curve/ec.h"

void ec_mul(const ec_curve *c, ec_point *r, const scalar *k, const ec_point *p)
{
    ec_mul_generic(c, r, k, p);
}
