/* Points that cross the wire: compression, and validation of public keys. */
#include "curve/ec.h"

enum { TAG_INFINITY = 0, TAG_EVEN = 2, TAG_ODD = 3 };

void ec_compress(const ec_curve *c, ec_compressed *r, const ec_point *p)
{
    const gf_field *f = &c->field;
    gf quotient;
    gf_inv(f, &quotient, &p->x);
    gf_mul(f, &quotient, &quotient, &p->y);
    r->tag = p->infinity ? TAG_INFINITY : TAG_EVEN + (quotient.w[0] & 1);
    gf_copy(f, &r->x, &p->x);
}

bool ec_decompress(const ec_curve *c, ec_point *r, const ec_compressed *p)
{
    const gf_field *f = &c->field;
    if (gf_is_zero(f, &p->x)) {
        ec_set_infinity(c, r);
        if (p->tag != TAG_EVEN)
            return p->tag == TAG_INFINITY;
        gf_sqrt(f, &r->y, &c->b.value);
        r->infinity = false;
        return true;
    }
    if ((p->tag != TAG_EVEN && p->tag != TAG_ODD) || !gf_is_reduced(f, &p->x))
        return false;

    /* With y = xs, the curve's equation is s^2 + s = x + a + b / x^2. */
    gf s;
    gf_sqr(f, &s, &p->x);
    gf_inv(f, &s, &s);
    gf_mul(f, &s, &s, &c->b.value);
    gf_add(f, &s, &s, &c->a.value);
    gf_add(f, &s, &s, &p->x);
    if (!gf_solve_quadratic(f, &s, &s))
        return false;
    s.w[0] = (s.w[0] & ~1U) | (p->tag & 1);
    gf_mul(f, &r->y, &s, &p->x);
    gf_copy(f, &r->x, &p->x);
    r->infinity = false;
    return true;
}

/* y(x + y) = x^2 (x + a) + b. */
static bool is_on_curve(const ec_curve *c, const ec_point *p)
{
    const gf_field *f = &c->field;
    gf left;
    gf right;
    gf_add(f, &left, &p->x, &c->a.value);
    gf_sqr(f, &right, &p->x);
    gf_mul(f, &right, &right, &left);
    gf_add(f, &right, &right, &c->b.value);
    gf_add(f, &left, &p->x, &p->y);
    gf_mul(f, &left, &left, &p->y);
    return gf_equal(f, &left, &right);
}

bool ec_is_public_key(const ec_curve *c, const ec_point *p)
{
    const gf_field *f = &c->field;
    if (p->infinity || !gf_is_reduced(f, &p->x) || !gf_is_reduced(f, &p->y) || !is_on_curve(c, p))
        return false;
    ec_point multiple;
    ec_mul_generic(c, &multiple, &c->order, p);
    return multiple.infinity;
}
