/*
 * Lopez-Dahab coordinates: x = X / Z and y = Y / Z^2.
 * Costs are for a = 0 or 1; any other a takes one more M in a doubling or mixed addition.
 */
#include "curve/internal.h"

/* 4M + 5S.  Z3 = X^2 Z^2,  X3 = X^4 + b Z^4,  Y3 = b Z^4 Z3 + X3 (a Z3 + Y^2 + b Z^4). */
static void ec_lopez_dahab_double(const ec_curve *c, ec_projective *r, const ec_projective *p)
{
    const gf_field *f = &c->field;
    if (gf_is_zero(f, &p->xy.x)) {
        ec_set_infinity(c, &r->xy);
        return;
    }
    gf bz4;
    gf t;
    gf_sqr(f, &bz4, &p->z);
    gf_sqr(f, &t, &p->xy.x);
    gf_mul(f, &r->z, &bz4, &t);
    gf_sqr(f, &bz4, &bz4);
    ec_times(f, &bz4, &c->b, &bz4);
    gf_sqr(f, &t, &t);
    gf_add(f, &r->xy.x, &t, &bz4);

    gf_sqr(f, &r->xy.y, &p->xy.y);
    ec_times(f, &t, &c->a, &r->z);
    gf_add(f, &t, &t, &r->xy.y);
    gf_add(f, &t, &t, &bz4);
    gf_mul(f, &t, &t, &r->xy.x);
    gf_mul(f, &bz4, &bz4, &r->z);
    gf_add(f, &r->xy.y, &t, &bz4);
    r->xy.infinity = false;
}

/* r = p + q for a q with p's x, given the sum of their y on a common scale. */
static void add_same_x(const ec_curve *c, ec_projective *r, const ec_projective *p, const gf *y_sum)
{
    if (gf_is_zero(&c->field, y_sum))
        ec_lopez_dahab_double(c, r, p);
    else
        ec_set_infinity(c, &r->xy);
}

/*
 * 8M + 5S, after Al-Daoud, Mahmod, Rushdan and Kilicman. With the sums A = Y + y2 Z^2 and
 * B = X + x2 Z, and C = BZ:
 *     Z3 = C^2,  X3 = A^2 + AC + B^2 (C + a Z^2),  Y3 = (AC + Z3)(X3 + x2 Z3) + (x2 + y2) Z3^2.
 */
static void ec_lopez_dahab_add_mixed(const ec_curve *c, ec_projective *r, const ec_projective *p,
                                     const ec_point *q)
{
    const gf_field *f = &c->field;
    gf zz;
    gf y_sum;
    gf x_sum;
    gf_sqr(f, &zz, &p->z);
    gf_mul(f, &y_sum, &q->y, &zz);
    gf_add(f, &y_sum, &y_sum, &p->xy.y);
    gf_mul(f, &x_sum, &q->x, &p->z);
    gf_add(f, &x_sum, &x_sum, &p->xy.x);
    if (gf_is_zero(f, &x_sum)) {
        add_same_x(c, r, p, &y_sum);
        return;
    }
    gf t;
    gf ac;
    gf x;
    gf_mul(f, &t, &x_sum, &p->z);
    gf_sqr(f, &r->z, &t);
    gf_mul(f, &ac, &y_sum, &t);
    ec_times(f, &zz, &c->a, &zz);
    gf_add(f, &t, &t, &zz);
    gf_sqr(f, &x, &x_sum);
    gf_mul(f, &x, &x, &t);
    gf_sqr(f, &t, &y_sum);
    gf_add(f, &x, &x, &t);
    gf_add(f, &x, &x, &ac);

    gf_mul(f, &t, &q->x, &r->z);
    gf_add(f, &t, &t, &x);
    gf_add(f, &ac, &ac, &r->z);
    gf_mul(f, &ac, &ac, &t);
    gf_add(f, &t, &q->x, &q->y);
    gf_sqr(f, &zz, &r->z);
    gf_mul(f, &t, &t, &zz);
    gf_add(f, &r->xy.y, &ac, &t);
    gf_copy(f, &r->xy.x, &x);
    r->xy.infinity = false;
}

/*
 * 13M + 4S, after Higuchi and Takagi. With both points on a common scale, U1 = X1 Z2, U2 = X2 Z1,
 * S1 = Y1 Z2^2 and S2 = Y2 Z1^2, and with F = U1^2 + U2^2 and J = (U1 + U2)(S1 + S2):
 *     Z3 = F Z1 Z2,  X3 = U1 (S2 + U2^2) + U2 (S1 + U1^2),  Y3 = (U1 J + F S1) F + (J + Z3) X3.
 */
static void ec_lopez_dahab_add(const ec_curve *c, ec_projective *r, const ec_projective *p,
                               const ec_projective *q)
{
    const gf_field *f = &c->field;
    gf u1;
    gf u2;
    gf s1;
    gf s2;
    gf t;
    gf j;
    gf_mul(f, &u1, &p->xy.x, &q->z);
    gf_mul(f, &u2, &q->xy.x, &p->z);
    gf_sqr(f, &s1, &q->z);
    gf_mul(f, &s1, &s1, &p->xy.y);
    gf_sqr(f, &s2, &p->z);
    gf_mul(f, &s2, &s2, &q->xy.y);
    gf_add(f, &t, &u1, &u2);
    gf_add(f, &j, &s1, &s2);
    if (gf_is_zero(f, &t)) {
        add_same_x(c, r, p, &j);
        return;
    }
    gf squares;
    gf_mul(f, &j, &j, &t);
    gf_sqr(f, &squares, &u2);
    gf_add(f, &s2, &s2, &squares);
    gf_sqr(f, &t, &u1);
    gf_add(f, &squares, &squares, &t);
    gf_add(f, &t, &t, &s1);
    gf_mul(f, &t, &t, &u2);
    gf_mul(f, &s2, &s2, &u1);
    gf_add(f, &r->xy.x, &s2, &t);
    gf_mul(f, &t, &p->z, &q->z);
    gf_mul(f, &r->z, &t, &squares);

    gf_mul(f, &u1, &u1, &j);
    gf_mul(f, &s1, &s1, &squares);
    gf_add(f, &t, &u1, &s1);
    gf_mul(f, &t, &t, &squares);
    gf_add(f, &j, &j, &r->z);
    gf_mul(f, &j, &j, &r->xy.x);
    gf_add(f, &r->xy.y, &t, &j);
    r->xy.infinity = false;
}

static void scale(const ec_curve *c, ec_projective *p, const gf *z_inverse)
{
    const gf_field *f = &c->field;
    gf_mul(f, &p->xy.x, &p->xy.x, z_inverse);
    gf_sqr(f, &p->z, z_inverse);
    gf_mul(f, &p->xy.y, &p->xy.y, &p->z);
    gf_set(f, &p->z, 1);
}

const ec_system ec_lopez_dahab = {ec_lopez_dahab_double, ec_lopez_dahab_add,
                                  ec_lopez_dahab_add_mixed, scale};
