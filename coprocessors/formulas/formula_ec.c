/* ec_mul on a coprocessor that runs formula programs. Software takes the exceptional cases. */
#include "curve/ec.h"
#include "formula_mul.h"

void ec_mul(const ec_curve *c, ec_point *r, const scalar *k, const ec_point *p)
{
    gf *const product[] = {&r->x, &r->y};
    const gf *const base[] = {&p->x, &p->y};
    if (!p->infinity && scalar_length(k) > 0 && formula_mul(product, k, base)) {
        r->infinity = false;
        return;
    }
    harness_begin(REGION_EXCEPTIONAL_CASE);
    ec_mul_generic(c, r, k, p);
    harness_end(REGION_EXCEPTIONAL_CASE);
}
