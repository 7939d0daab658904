/* The ladder of Rezaeian Farashahi and Joye, and the recovery of the full point. */
#include "families/hessian.h"

#include "families/formula.h"

/* Stands for x^3 + y^3 = 1 + dxy = w / z. The neutral element has z = 0. */
typedef struct {
    gf w, z;
} fraction;

void hessian_prepare(hessian_curve *c)
{
    const gf_field *f = &c->field;
    INV(c->d_inverse, c->d);
    SQR(c->c1, c->d);
    MUL(c->c1, c->c1, c->d);
    gf_sqrt(f, &c->c2, &c->c1);
    INV(c->c2, c->c2);
}

/* (p, q) = (2p, p + q), where w0 belongs to p - q. Not inlined, so that steps can be counted. */
__attribute__((noinline)) static void hessian_step(const hessian_curve *c, fraction *p, fraction *q,
                                                   const gf *w0)
{
    const gf_field *f = &c->field;
    gf a, b;
    MUL(a, q->w, p->z);
    MUL(b, p->w, q->z);
    ADD(q->z, a, b);
    SQR(q->z, q->z);
    MUL(a, a, b);
    DOT(q->w, *w0, q->z, c->c1, a);

    SQR(a, p->w);
    SQR(b, p->z);
    MUL(p->z, a, b);
    ADD(a, a, b);
    MAC(a, c->c2, a, b);
    SQR(p->w, a);
}

/* r = a^(1 + 4 + ... + 4^((m - 1) / 2)), by doubling the number of terms as Itoh and Tsujii do. */
static void cube_root(const gf_field *f, gf *r, const gf *a)
{
    const int wanted = (f->m + 1) / 2;
    gf power, shifted;
    COPY(power, *a);
    for (int bit = 30 - __builtin_clz(wanted); bit >= 0; bit--) {
        const int terms = wanted >> (bit + 1);
        SQR(shifted, power);
        for (int i = 1; i < 2 * terms; i++)
            SQR(shifted, shifted);
        MUL(power, power, shifted);
        if (wanted >> bit & 1) {
            SQR(power, power);
            SQR(power, power);
            MUL(power, power, *a);
        }
    }
    COPY(*r, power);
}

/* r = one of the two points with this w, which are each other's negatives. */
static void lift(const hessian_curve *c, hessian_point *r, const gf *w)
{
    const gf_field *f = &c->field;
    gf product, t;
    COPY(product, *w);
    product.w[0] ^= 1;
    MUL(product, product, c->d_inverse);
    /* x^3 and y^3 have the sum w and the product (xy)^3. */
    INV(t, *w);
    MUL(t, t, product);
    SQR(t, t);
    MUL(t, t, product);
    gf_half_trace(f, &r->x, &t);
    MUL(t, r->x, *w);
    cube_root(f, &r->x, &t);
    INV(t, r->x);
    MUL(r->y, product, t);
    r->infinity = false;
}

/* Whether p + q has this fraction. p is neither q nor its negative. */
static bool sum_has_fraction(const hessian_curve *c, const hessian_point *p, const hessian_point *q,
                             const fraction *expected)
{
    const gf_field *f = &c->field;
    gf x, y, z, a, b;
    SQR(a, p->y);
    SQR(b, q->y);
    DOT(x, a, q->x, b, p->x);
    SQR(a, p->x);
    SQR(b, q->x);
    DOT(y, a, q->y, b, p->y);
    DOT(z, p->x, p->y, q->x, q->y);
    SQR(z, z);
    MUL(a, x, y);
    MAC(a, c->d, a, z); /* the sum's fraction is a / z */
    DOT(a, a, expected->z, z, expected->w);
    return IS_ZERO(a);
}

static void set_point(const gf_field *f, hessian_point *r, const gf *x, const gf *y)
{
    gf kept;
    COPY(kept, *y);
    COPY(r->x, *x);
    COPY(r->y, kept);
    r->infinity = false;
}

/* r = kp, from the fractions of kp and (k + 1)p. Neither p nor kp is neutral. */
static void hessian_recover(const hessian_curve *c, hessian_point *r, const hessian_point *p,
                            const gf *w0, const fraction ends[2])
{
    const gf_field *f = &c->field;
    gf w;
    INV(w, ends[0].z);
    MUL(w, w, ends[0].w);
    hessian_point lifted;
    const hessian_point *q = p;
    bool negate = IS_ZERO(ends[1].z);
    if (!gf_equal(f, &w, w0)) {
        lift(c, &lifted, &w);
        q = &lifted;
        negate = !sum_has_fraction(c, p, q, &ends[1]);
    }
    set_point(f, r, negate ? &q->y : &q->x, negate ? &q->x : &q->y);
}

void hessian_mul_generic(const hessian_curve *c, hessian_point *r, const scalar *k,
                         const hessian_point *p)
{
    const gf_field *f = &c->field;
    gf w0;
    MUL(w0, p->x, p->y);
    MUL(w0, w0, c->d);
    w0.w[0] ^= 1;
    fraction rungs[2];
    gf_set(f, &rungs[0].w, 1);
    gf_set(f, &rungs[0].z, 0);
    COPY(rungs[1].w, w0);
    gf_set(f, &rungs[1].z, 1);
    for (int i = p->infinity ? -1 : scalar_length(k) - 1; i >= 0; i--) {
        const unsigned bit = scalar_bit(k, i);
        hessian_step(c, &rungs[bit], &rungs[1 - bit], &w0);
    }
    if (IS_ZERO(rungs[0].z)) {
        gf_set(f, &r->x, 0);
        gf_set(f, &r->y, 0);
        r->infinity = true;
    } else {
        hessian_recover(c, r, p, &w0, rungs);
    }
}
