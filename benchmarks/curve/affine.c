#include "curve/ec.h"

static void classify(const gf_field *f, ec_coefficient *coefficient)
{
    coefficient->is_zero = gf_is_zero(f, &coefficient->value);
    coefficient->is_one = gf_is_one(f, &coefficient->value);
}

void ec_prepare(ec_curve *c)
{
    const gf_field *f = &c->field;
    classify(f, &c->a);
    classify(f, &c->b);
    classify(f, &c->b_fourth_root);
}

void ec_set_infinity(const ec_curve *c, ec_point *r)
{
    gf_set(&c->field, &r->x, 0);
    gf_set(&c->field, &r->y, 0);
    r->infinity = true;
}

void ec_copy(const ec_curve *c, ec_point *r, const ec_point *p)
{
    gf_copy(&c->field, &r->x, &p->x);
    gf_copy(&c->field, &r->y, &p->y);
    r->infinity = p->infinity;
}

void ec_negate(const ec_curve *c, ec_point *r, const ec_point *p)
{
    gf_copy(&c->field, &r->x, &p->x);
    gf_add(&c->field, &r->y, &p->y, &p->x);
    r->infinity = p->infinity;
}

/* r = p + q from the slope L of their line: x3 = L^2 + L + x1 + x2 + a, y3 = L(x1 + x3) + x3 + y1.
 */
static void add_along(const ec_curve *c, ec_point *r, const ec_point *p, const gf *x_sum,
                      const gf *slope)
{
    const gf_field *f = &c->field;
    gf x;
    gf t;
    gf_sqr(f, &x, slope);
    gf_add(f, &x, &x, slope);
    gf_add(f, &x, &x, x_sum);
    gf_add(f, &x, &x, &c->a.value);
    gf_add(f, &t, &p->x, &x);
    gf_mul(f, &t, &t, slope);
    gf_add(f, &t, &t, &x);
    gf_add(f, &r->y, &t, &p->y);
    gf_copy(f, &r->x, &x);
    r->infinity = false;
}

void ec_double(const ec_curve *c, ec_point *r, const ec_point *p)
{
    static const gf zero;
    const gf_field *f = &c->field;
    if (gf_is_zero(f, &p->x)) { /* infinity, or the point of order two */
        ec_set_infinity(c, r);
        return;
    }
    gf slope;
    gf_inv(f, &slope, &p->x);
    gf_mul(f, &slope, &slope, &p->y);
    gf_add(f, &slope, &slope, &p->x);
    add_along(c, r, p, &zero, &slope);
}

void ec_add(const ec_curve *c, ec_point *r, const ec_point *p, const ec_point *q)
{
    const gf_field *f = &c->field;
    if (p->infinity || q->infinity) {
        ec_copy(c, r, p->infinity ? q : p);
        return;
    }
    gf x_sum;
    gf y_sum;
    gf_add(f, &x_sum, &p->x, &q->x);
    gf_add(f, &y_sum, &p->y, &q->y);
    if (gf_is_zero(f, &x_sum)) {
        if (gf_is_zero(f, &y_sum))
            ec_double(c, r, p);
        else
            ec_set_infinity(c, r);
        return;
    }
    gf slope;
    gf_inv(f, &slope, &x_sum);
    gf_mul(f, &slope, &slope, &y_sum);
    add_along(c, r, p, &x_sum, &slope);
}
