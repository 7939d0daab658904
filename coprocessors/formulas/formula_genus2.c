/* g2_mul on a coprocessor that runs formula programs, which cover divisors of degree 2 alone. */
#include "families/genus2.h"
#include "formula_mul.h"

void g2_mul(const g2_curve *c, g2_divisor *r, const scalar *k, const g2_divisor *p)
{
    gf *const product[] = {&r->u1, &r->u0, &r->v1, &r->v0};
    const gf *const base[] = {&p->u1, &p->u0, &p->v1, &p->v0};
    if (p->degree == 2 && scalar_length(k) > 0 && formula_mul(product, k, base)) {
        r->degree = 2;
        return;
    }
    harness_begin(REGION_EXCEPTIONAL_CASE);
    g2_mul_generic(c, r, k, p);
    harness_end(REGION_EXCEPTIONAL_CASE);
}
