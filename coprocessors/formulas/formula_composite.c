/* composite_mul on a coprocessor that runs formula programs over the subfield. */
#include "families/composite.h"
#include "formula_mul.h"

void composite_mul(const composite_curve *c, composite_point *r, const scalar *k,
                   const composite_point *p)
{
    gf *const product[] = {&r->x.h, &r->x.l, &r->y.h, &r->y.l};
    const gf *const base[] = {&p->x.h, &p->x.l, &p->y.h, &p->y.l};
    if (!p->infinity && scalar_length(k) > 0 && formula_mul(product, k, base)) {
        r->infinity = false;
        return;
    }
    harness_begin(REGION_EXCEPTIONAL_CASE);
    composite_mul_generic(c, r, k, p);
    harness_end(REGION_EXCEPTIONAL_CASE);
}
