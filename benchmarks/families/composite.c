/* The quadratic extension of a field, and the Montgomery ladder over it. */
#include "families/composite.h"

#include "families/formula.h"

void gf2_add(const gf_field *f, gf2 *r, const gf2 *a, const gf2 *b)
{
    ADD(r->h, a->h, b->h);
    ADD(r->l, a->l, b->l);
}

void gf2_mul(const gf_field *f, gf2 *r, const gf2 *a, const gf2 *b)
{
    gf a_sum, b_sum, low;
    ADD(a_sum, a->h, a->l);
    ADD(b_sum, b->h, b->l);
    MUL(low, a->l, b->l);
    MAC(r->l, a->h, b->h, low);
    MAC(r->h, a_sum, b_sum, low);
}

void gf2_sqr(const gf_field *f, gf2 *r, const gf2 *a)
{
    SQR(r->h, a->h);
    SQR(r->l, a->l);
    ADD(r->l, r->l, r->h);
}

/* The conjugate ht + h + l, divided by the norm h^2 + l(h + l). */
void gf2_inv(const gf_field *f, gf2 *r, const gf2 *a)
{
    gf sum, norm;
    ADD(sum, a->h, a->l);
    SQR(norm, a->h);
    MAC(norm, a->l, sum, norm);
    INV(norm, norm);
    MUL(r->h, a->h, norm);
    MUL(r->l, sum, norm);
}

bool gf2_is_zero(const gf_field *f, const gf2 *a)
{
    return IS_ZERO(a->h) && IS_ZERO(a->l);
}

static void gf2_set(const gf_field *f, gf2 *r, uint32_t low)
{
    gf_set(f, &r->h, 0);
    gf_set(f, &r->l, low);
}

static void gf2_copy(const gf_field *f, gf2 *r, const gf2 *a)
{
    COPY(r->h, a->h);
    COPY(r->l, a->l);
}

void composite_prepare(composite_curve *c)
{
    const gf_field *f = &c->field;
    gf2_copy(f, &c->b_fourth_root, &c->b);
    for (int i = 0; i < 2 * f->m - 2; i++)
        gf2_sqr(f, &c->b_fourth_root, &c->b_fourth_root);
}

/* Stands for the coordinate x / z. Infinity has z = 0. */
typedef struct {
    gf2 x, z;
} fraction;

/* (p, q) = (2p, p + q), where x0 belongs to p - q. Not inlined, so that steps can be counted. */
__attribute__((noinline)) static void composite_step(const composite_curve *c, fraction *p,
                                                     fraction *q, const gf2 *x0)
{
    const gf_field *f = &c->field;
    gf2 u, v;
    gf2_mul(f, &u, &p->x, &q->z);
    gf2_mul(f, &v, &q->x, &p->z);
    gf2_add(f, &q->z, &u, &v);
    gf2_sqr(f, &q->z, &q->z);
    gf2_mul(f, &u, &u, &v);
    gf2_mul(f, &v, x0, &q->z);
    gf2_add(f, &q->x, &u, &v);

    gf2_mul(f, &u, &c->b_fourth_root, &p->z);
    gf2_add(f, &u, &u, &p->x);
    gf2_mul(f, &v, &p->x, &p->z);
    gf2_sqr(f, &p->z, &v);
    gf2_sqr(f, &u, &u);
    gf2_sqr(f, &p->x, &u);
}

/*
 * r = kp, from x1 of kp and x2 of (k + 1)p, both finite. With p = (x, y), the y of kp is
 * (x1 + x)((x1 + x)(x2 + x) + x^2 + y) / x + y.
 */
static void composite_recover(const gf_field *f, composite_point *r, const composite_point *p,
                              const fraction ends[2])
{
    gf2 both, inverse, gap, t;
    gf2_mul(f, &both, &ends[0].z, &ends[1].z);
    gf2_mul(f, &inverse, &both, &p->x);
    gf2_inv(f, &inverse, &inverse);
    gf2_sqr(f, &t, &p->x);
    gf2_add(f, &t, &t, &p->y);
    gf2_mul(f, &both, &both, &t);

    gf2_mul(f, &gap, &p->x, &ends[0].z);
    gf2_add(f, &gap, &gap, &ends[0].x);
    gf2_mul(f, &t, &p->x, &ends[1].z);
    gf2_mul(f, &r->x, &t, &inverse); /* 1 / z1; p's x is not read again */
    gf2_add(f, &t, &t, &ends[1].x);
    gf2_mul(f, &t, &t, &gap);
    gf2_add(f, &t, &t, &both);
    gf2_mul(f, &t, &t, &inverse);
    gf2_mul(f, &gap, &gap, &r->x);
    gf2_mul(f, &t, &t, &gap);
    gf2_add(f, &r->y, &t, &p->y);
    gf2_mul(f, &r->x, &r->x, &ends[0].x);
}

void composite_mul_generic(const composite_curve *c, composite_point *r, const scalar *k,
                           const composite_point *p)
{
    const gf_field *f = &c->field;
    fraction rungs[2];
    gf2_set(f, &rungs[0].x, 1);
    gf2_set(f, &rungs[0].z, 0);
    gf2_copy(f, &rungs[1].x, &p->x);
    gf2_set(f, &rungs[1].z, 1);
    for (int i = p->infinity ? -1 : scalar_length(k) - 1; i >= 0; i--) {
        const unsigned bit = scalar_bit(k, i);
        composite_step(c, &rungs[bit], &rungs[1 - bit], &p->x);
    }
    r->infinity = gf2_is_zero(f, &rungs[0].z);
    if (r->infinity) {
        gf2_set(f, &r->x, 0);
        gf2_set(f, &r->y, 0);
    } else if (gf2_is_zero(f, &rungs[1].z)) {
        gf2_add(f, &r->y, &p->x, &p->y);
        gf2_copy(f, &r->x, &p->x);
    } else {
        composite_recover(f, r, p, rungs);
    }
}
