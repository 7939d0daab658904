/*
 * Jacobian coordinates, x = X / Z^2 and y = Y / Z^3, with the formulas of IEEE 1363.
 * Costs are for a = 0 or 1; any other a takes one more M in an addition.
 */
#include "curve/internal.h"

#include <stddef.h>

/* 5M + 5S.  Z3 = X Z^2,  X3 = (X + b^(1/4) Z^2)^4,  Y3 = X^4 Z3 + (Z3 + X^2 + YZ) X3. */
static void ec_jacobian_double(const ec_curve *c, ec_projective *r, const ec_projective *p)
{
    const gf_field *f = &c->field;
    if (gf_is_zero(f, &p->xy.x)) {
        ec_set_infinity(c, &r->xy);
        return;
    }
    gf yz;
    gf xx;
    gf t;
    gf_mul(f, &yz, &p->xy.y, &p->z);
    gf_sqr(f, &xx, &p->xy.x);
    gf_sqr(f, &t, &p->z);
    gf_mul(f, &r->z, &p->xy.x, &t);
    ec_times(f, &t, &c->b_fourth_root, &t);
    gf_add(f, &t, &t, &p->xy.x);
    gf_sqr(f, &t, &t);
    gf_sqr(f, &r->xy.x, &t);

    gf_add(f, &t, &yz, &xx);
    gf_add(f, &t, &t, &r->z);
    gf_mul(f, &t, &t, &r->xy.x);
    gf_sqr(f, &xx, &xx);
    gf_mul(f, &xx, &xx, &r->z);
    gf_add(f, &r->xy.y, &t, &xx);
    r->xy.infinity = false;
}

/* r = (x z^2, y z^3) of p. */
static void rescale(const gf_field *f, ec_point *r, const ec_point *p, const gf *z)
{
    gf power;
    gf_sqr(f, &power, z);
    gf_mul(f, &r->x, &p->x, &power);
    gf_mul(f, &power, &power, z);
    gf_mul(f, &r->y, &p->y, &power);
}

/*
 * r = p + (X2 : Y2 : Z2), where a null z2 stands for 1. With the sums W = X1 Z2^2 + X2 Z1^2 and
 * R = Y1 Z2^3 + Y2 Z1^3, and L = Z1 W:
 *     Z3 = L Z2,  X3 = a Z3^2 + (R + Z3) R + W^3,  Y3 = (R + Z3) X3 + (R X2 + L Y2) L^2.
 */
static void add(const ec_curve *c, ec_projective *r, const ec_projective *p, const ec_point *q,
                const gf *z2)
{
    const gf_field *f = &c->field;
    ec_point sum;
    ec_point scaled;
    const ec_point *first = &p->xy;
    if (z2) {
        rescale(f, &scaled, first, z2);
        first = &scaled;
    }
    rescale(f, &sum, q, &p->z);
    gf_add(f, &sum.x, &sum.x, &first->x);
    gf_add(f, &sum.y, &sum.y, &first->y);
    if (gf_is_zero(f, &sum.x)) {
        if (gf_is_zero(f, &sum.y))
            ec_jacobian_double(c, r, p);
        else
            ec_set_infinity(c, &r->xy);
        return;
    }
    gf l;
    gf v;
    gf t;
    gf_mul(f, &l, &p->z, &sum.x);
    gf_mul(f, &v, &sum.y, &q->x);
    gf_mul(f, &t, &l, &q->y);
    gf_add(f, &v, &v, &t);
    gf_sqr(f, &t, &l);
    gf_mul(f, &v, &v, &t);
    if (z2) {
        gf_mul(f, &r->z, &l, z2);
        gf_sqr(f, &t, &r->z);
    } else {
        gf_copy(f, &r->z, &l);
    }

    ec_times(f, &r->xy.x, &c->a, &t);
    gf_sqr(f, &t, &sum.x);
    gf_mul(f, &t, &t, &sum.x);
    gf_add(f, &r->xy.x, &r->xy.x, &t);
    gf_add(f, &l, &sum.y, &r->z);
    gf_mul(f, &t, &l, &sum.y);
    gf_add(f, &r->xy.x, &r->xy.x, &t);
    gf_mul(f, &t, &l, &r->xy.x);
    gf_add(f, &r->xy.y, &t, &v);
    r->xy.infinity = false;
}

/* 14M + 5S. */
static void ec_jacobian_add(const ec_curve *c, ec_projective *r, const ec_projective *p,
                            const ec_projective *q)
{
    add(c, r, p, &q->xy, &q->z);
}

/* 10M + 3S. */
static void ec_jacobian_add_mixed(const ec_curve *c, ec_projective *r, const ec_projective *p,
                                  const ec_point *q)
{
    add(c, r, p, q, NULL);
}

static void scale(const ec_curve *c, ec_projective *p, const gf *z_inverse)
{
    rescale(&c->field, &p->xy, &p->xy, z_inverse);
    gf_set(&c->field, &p->z, 1);
}

const ec_system ec_jacobian = {ec_jacobian_double, ec_jacobian_add, ec_jacobian_add_mixed, scale};
