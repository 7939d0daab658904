/* The ladder of Bernstein, Lange and Rezaeian Farashahi, and the recovery of the full point. */
#include "families/edwards.h"

#include "families/formula.h"

/* Stands for x + y = w / z. The curve is complete, so z is never 0. */
typedef struct {
    gf w, z;
} fraction;

void edwards_prepare(edwards_curve *c)
{
    const gf_field *f = &c->field;
    INV(c->ratio, c->d1);
    MUL(c->ratio, c->ratio, c->d2);
    COPY(c->c2, c->ratio);
    c->c2.w[0] ^= 1;
    gf_sqrt(f, &c->c1, &c->d1);
    gf_sqrt(f, &c->c2, &c->c2);
    gf_sqrt(f, &c->c3, &c->c1);
    gf_sqrt(f, &c->c4, &c->c2);
}

/* (p, q) = (2p, p + q), where w0 belongs to p - q. Not inlined, so that steps can be counted. */
__attribute__((noinline)) static void edwards_step(const edwards_curve *c, fraction *p, fraction *q,
                                                   const gf *w0)
{
    const gf_field *f = &c->field;
    gf d, v, e, g;
    ADD(d, p->w, p->z);
    MUL(d, d, p->w);
    ADD(v, q->w, q->z);
    MUL(v, v, q->w);
    MUL(v, v, d);
    MUL(e, p->z, q->z);
    MUL(g, p->w, q->w);
    DOT(e, c->c1, e, c->c2, g);
    SQR(e, e);
    ADD(q->z, v, e);
    MAC(q->w, *w0, q->z, v);

    DOT(g, c->c3, p->z, c->c4, p->w);
    SQR(g, g);
    SQR(g, g);
    SQR(p->w, d);
    ADD(p->z, p->w, g);
}

/* r = a^2 + a. */
static void square_plus_self(const gf_field *f, gf *r, const gf *a)
{
    gf square;
    SQR(square, *a);
    ADD(*r, square, *a);
}

/* r = x^2 + x of kp, times w0^2 + w0, where w0, w2 and w3 belong to p, kp and (k + 1)p. */
static void recovery_numerator(const edwards_curve *c, gf *r, const edwards_point *p, const gf *w0,
                               const gf *w2, const gf *w3)
{
    const gf_field *f = &c->field;
    gf s, sum, t, u;
    MUL(s, *w0, *w2);
    ADD(sum, *w0, *w2);
    MAC(t, c->ratio, s, sum);
    t.w[0] ^= 1;
    MAC(t, t, s, c->d1);
    DOT(*r, t, *w3, c->d1, sum);
    square_plus_self(f, &t, &p->y);
    square_plus_self(f, &u, w2);
    MAC(*r, t, u, *r);
}

/*
 * Whether p, which is not (0, 0) or (1, 1), has odd order. That is so if its x on the Weierstrass
 * form, d1 (d1^2 + d1 + d2) w / (xy + d1 w), has the trace of that curve's a, which is 1.
 */
static bool has_odd_order(const edwards_curve *c, const edwards_point *p, const gf *w)
{
    const gf_field *f = &c->field;
    gf scaled, u, denominator;
    MUL(scaled, c->d1, *w);
    MAC(denominator, p->x, p->y, scaled);
    INV(denominator, denominator);
    square_plus_self(f, &u, &c->d1);
    ADD(u, u, c->d2);
    MUL(u, u, scaled);
    MUL(u, u, denominator);
    return gf_trace(f, &u) == 1;
}

/* r = kp, from the fractions of kp and (k + 1)p. Neither p nor kp is neutral. */
static void edwards_recover(const edwards_curve *c, edwards_point *r, const edwards_point *p,
                            const gf *w0, const fraction ends[2])
{
    const gf_field *f = &c->field;
    gf divisor, both, inverse, w2, w3;
    square_plus_self(f, &divisor, w0);
    MUL(both, ends[0].z, ends[1].z);
    MUL(inverse, both, divisor);
    INV(inverse, inverse);
    MUL(divisor, divisor, inverse); /* 1 / both */
    MUL(inverse, inverse, both);    /* 1 / (w0^2 + w0) */
    MUL(w2, ends[0].w, ends[1].z);
    MUL(w2, w2, divisor);
    MUL(w3, ends[1].w, ends[0].z);
    MUL(w3, w3, divisor);

    gf right_side;
    recovery_numerator(c, &right_side, p, w0, &w2, &w3);
    MUL(right_side, right_side, inverse);
    gf_half_trace(f, &r->x, &right_side);
    ADD(r->y, r->x, w2);
    /* The other root is this one plus (1, 1), the point of order two. */
    if (!has_odd_order(c, r, &w2)) {
        r->x.w[0] ^= 1;
        r->y.w[0] ^= 1;
    }
}

void edwards_mul_generic(const edwards_curve *c, edwards_point *r, const scalar *k,
                         const edwards_point *p)
{
    const gf_field *f = &c->field;
    gf w0;
    ADD(w0, p->x, p->y);
    fraction rungs[2];
    gf_set(f, &rungs[0].w, 0);
    gf_set(f, &rungs[0].z, 1);
    COPY(rungs[1].w, w0);
    gf_set(f, &rungs[1].z, 1);
    for (int i = scalar_length(k) - 1; i >= 0; i--) {
        const unsigned bit = scalar_bit(k, i);
        edwards_step(c, &rungs[bit], &rungs[1 - bit], &w0);
    }
    if (IS_ZERO(rungs[0].w)) {
        gf_set(f, &r->x, 0);
        gf_set(f, &r->y, 0);
    } else {
        edwards_recover(c, r, p, &w0, rungs);
    }
}
