#include "curve/ec.h"
#include "gfmul.h"

void ec_mul(const ec_curve *c, ec_point *r, const scalar *k, const ec_point *p)
{
    const gf_field *f = &c->field;
    if (p->infinity || gf_is_zero(f, &p->x)) {
        ec_mul_generic(c, r, k, p);
        return;
    }
    gf x[2] = {{{1}}, p->x}, z[2] = {{{0}}, {{1}}}, s, t;
    for (int i = scalar_length(k) - 1; i >= 0; i--) {
        const unsigned twice = scalar_bit(k, i), sum = !twice;
        product(f, &s, &x[0], &z[1]);
        product(f, &t, &x[1], &z[0]);
        gf_add(f, &z[sum], &s, &t);
        product(f, &z[sum], &z[sum], &z[sum]);
        product(f, &s, &s, &t);
        product(f, &t, &p->x, &z[sum]);
        gf_add(f, &x[sum], &s, &t);

        product(f, &s, &c->b_fourth_root.value, &z[twice]);
        gf_add(f, &s, &s, &x[twice]);
        product(f, &t, &x[twice], &z[twice]);
        product(f, &z[twice], &t, &t);
        product(f, &s, &s, &s);
        product(f, &x[twice], &s, &s);
    }
    ec_ladder_recover(c, r, p, &x[0], &z[0], &x[1], &z[1]);
}
