/* The Montgomery ladder in Lopez and Dahab's form, on x = X / Z alone. */
#include "curve/internal.h"

typedef struct {
    gf x, z;
} rung;

/*
 * Adds `doubled` to `sum`, then doubles it: 6M + 5S. x is that of their difference.
 *     sum:      Z = (X1 Z2 + X2 Z1)^2,  X = x Z + X1 Z2 X2 Z1
 *     doubled:  Z = X^2 Z^2,            X = X^4 + b Z^4
 * Never inlined, because the operation counts look for its name.
 */
__attribute__((noinline)) static void ec_ladder_step(const ec_curve *c, rung *sum, rung *doubled,
                                                     const gf *x)
{
    const gf_field *f = &c->field;
    gf s;
    gf t;
    gf_mul(f, &s, &sum->x, &doubled->z);
    gf_mul(f, &t, &doubled->x, &sum->z);
    gf_add(f, &sum->z, &s, &t);
    gf_sqr(f, &sum->z, &sum->z);
    gf_mul(f, &s, &s, &t);
    gf_mul(f, &t, x, &sum->z);
    gf_add(f, &sum->x, &s, &t);

    gf_sqr(f, &s, &doubled->x);
    gf_sqr(f, &t, &doubled->z);
    gf_mul(f, &doubled->z, &s, &t);
    gf_sqr(f, &s, &s);
    gf_sqr(f, &t, &t);
    ec_times(f, &t, &c->b, &t);
    gf_add(f, &doubled->x, &s, &t);
}

/* y(kp) = (x + X1 / Z1) ((X1 + x Z1)(X2 + x Z2) + (x^2 + y) Z1 Z2) / (x Z1 Z2) + y. */
void ec_ladder_recover(const ec_curve *c, ec_point *r, const ec_point *p, const gf *x1,
                       const gf *z1, const gf *x2, const gf *z2)
{
    const gf_field *f = &c->field;
    if (gf_is_zero(f, z1)) {
        ec_set_infinity(c, r);
        return;
    }
    if (gf_is_zero(f, z2)) {
        ec_negate(c, r, p);
        return;
    }
    gf zz;
    gf x;
    gf y;
    gf t;
    gf_mul(f, &zz, z1, z2);
    gf_mul(f, &y, &p->x, z1);
    gf_add(f, &y, &y, x1);
    gf_mul(f, &x, &p->x, z2);
    gf_add(f, &t, &x, x2);
    gf_mul(f, &y, &y, &t);
    gf_sqr(f, &t, &p->x);
    gf_add(f, &t, &t, &p->y);
    gf_mul(f, &t, &t, &zz);
    gf_add(f, &y, &y, &t);

    gf_mul(f, &t, &p->x, &zz);
    gf_inv(f, &t, &t);
    gf_mul(f, &y, &y, &t);
    gf_mul(f, &x, &x, x1);
    gf_mul(f, &x, &x, &t);
    gf_add(f, &t, &x, &p->x);
    gf_mul(f, &y, &y, &t);
    gf_add(f, &r->y, &y, &p->y);
    gf_copy(f, &r->x, &x);
    r->infinity = false;
}

void ec_mul_ladder(const ec_curve *c, ec_point *r, const scalar *k, const ec_point *p)
{
    const gf_field *f = &c->field;
    if (gf_is_zero(f, &p->x)) { /* the point of order two, where the formulas divide by x */
        if (scalar_bit(k, 0))
            ec_copy(c, r, p);
        else
            ec_set_infinity(c, r);
        return;
    }
    /* jp and (j + 1)p, where j is the bits of k read so far. It starts as the leading 1. */
    rung rungs[2];
    gf_copy(f, &rungs[0].x, &p->x);
    gf_set(f, &rungs[0].z, 1);
    gf_sqr(f, &rungs[1].z, &p->x);
    gf_sqr(f, &rungs[1].x, &rungs[1].z);
    gf_add(f, &rungs[1].x, &rungs[1].x, &c->b.value);
    for (int i = scalar_length(k) - 2; i >= 0; i--) {
        const unsigned bit = scalar_bit(k, i);
        ec_ladder_step(c, &rungs[bit ^ 1], &rungs[bit], &p->x);
    }
    ec_ladder_recover(c, r, p, &rungs[0].x, &rungs[0].z, &rungs[1].x, &rungs[1].z);
}
