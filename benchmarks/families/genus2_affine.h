/*
 * The affine formulas of genus2.h, at the costs that Pelzl, Wollinger and Paar give for this shape
 * of curve. A build holds one copy, included after families/formula.h or tuned/formula.h.
 */
#ifndef BENCHMARKS_FAMILIES_GENUS2_AFFINE_H
#define BENCHMARKS_FAMILIES_GENUS2_AFFINE_H

#include "families/genus2.h"

/* False, with r untouched, if the double has a degree below 2 or p holds the point with x = 0. */
static bool g2_affine_double(const gf_field *f, g2_divisor *r, const g2_divisor *p)
{
    gf k1, k0, t1, t2, e, g, i, w, s1, l1, l0;
    SQR(k1, p->u1);
    MUL(t1, p->u1, k1);
    SQR(k0, p->v1);
    ADD(k0, k0, p->v1);
    ADD(k0, k0, t1);
    MUL(t2, p->u0, k0);
    if (IS_ZERO(t2))
        return false;
    ADD(e, p->u0, p->u1);
    ADD(g, k0, k1);
    MAC(l0, e, g, t1);
    ADD(l0, l0, t2);
    INV(i, t2);
    SQR(w, p->u0);
    SQR(s1, k0);
    MUL_BOTH(w, s1, i, w, s1);
    MAC(l1, k1, s1, t1);
    ADD(l1, l1, k0);

    SQR(r->u1, w);
    SQR(e, k1);
    ADD(k1, k1, w);
    MAC(r->u0, r->u1, e, k1);
    MUL(g, k1, r->u0);
    ADD(l0, l0, g);
    ADD(r->v0, p->v0, l0);
    ADD(g, g, w);
    ADD(l1, l1, g);
    ADD(l1, l1, p->v1);
    ADD(e, k1, s1);
    ADD(g, r->u0, r->u1);
    MAC(r->v1, e, g, l1);
    r->v1.w[0] ^= 1;
    r->degree = 2;
    return true;
}

/* False, with r untouched, if the sum has a degree below 2 or p and q share an x. */
static bool g2_affine_add(const gf_field *f, g2_divisor *r, const g2_divisor *p,
                          const g2_divisor *q)
{
    gf z1, z2, z3, resultant, w0, w1, w2, w3, s1, s0, e, g, i, j;
    ADD(z1, q->u1, p->u1);
    ADD(z2, q->u0, p->u0);
    MAC(z3, q->u1, z1, z2);
    SQR(e, z1);
    DOT(resultant, z2, z3, e, q->u0);
    ADD(w0, q->v0, p->v0);
    ADD(w1, q->v1, p->v1);
    MUL(w2, z3, w0);
    MUL(w3, z1, w1);
    ADD(e, z3, z1);
    ADD(g, w0, w1);
    MUL_BOTH(s1, s0, w3, q->u1, q->u0);
    MAC(s1, e, g, s1);
    ADD(s1, s1, w2);
    ADD(s1, s1, w3);
    ADD(s0, s0, w2);
    MUL(e, resultant, s1);
    if (IS_ZERO(e))
        return false;

    gf c, w, s, l2, l1, l0;
    INV(i, e);
    SQR(e, s1);
    MUL_BOTH(j, c, i, resultant, e);
    MUL_BOTH(w, s, j, resultant, s0);
    ADD(l2, p->u1, s);
    MUL_BOTH(l1, l0, s, p->u1, p->u0);
    ADD(l1, l1, p->u0);
    ADD(e, s, q->u1);
    ADD(g, s, z1);
    SQR(w2, w);
    DOT(e, e, g, z1, w2);
    ADD(w, w, l1);
    ADD(w, w, q->u0);
    ADD(r->u0, e, w);
    ADD(r->u1, z1, w2);

    ADD(l2, l2, r->u1);
    MUL_BOTH(e, g, l2, r->u1, r->u0);
    ADD(e, e, l1);
    ADD(e, e, r->u0);
    ADD(g, g, l0);
    MUL_BOTH(e, g, c, e, g);
    ADD(r->v1, e, p->v1);
    r->v1.w[0] ^= 1;
    ADD(r->v0, g, p->v0);
    r->degree = 2;
    return true;
}

void g2_double(const g2_curve *c, g2_divisor *r, const g2_divisor *p)
{
    if (p->degree < 2 || !g2_affine_double(&c->field, r, p))
        g2_cantor_add(c, r, p, p);
}

void g2_add(const g2_curve *c, g2_divisor *r, const g2_divisor *p, const g2_divisor *q)
{
    if (p->degree < 2 || q->degree < 2 || !g2_affine_add(&c->field, r, p, q))
        g2_cantor_add(c, r, p, q);
}

#endif
