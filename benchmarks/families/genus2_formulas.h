/*
 * The explicit formulas of genus2.h, written with the operations of formula.h.
 *
 * A build holds one copy: generic code includes this file after formula.h, and tuned code after
 * inline operations of the same names. The affine formulas have the costs that Pelzl, Wollinger and
 * Paar give for this curve shape; the others follow from them by clearing denominators.
 */
#ifndef BENCHMARKS_FAMILIES_GENUS2_FORMULAS_H
#define BENCHMARKS_FAMILIES_GENUS2_FORMULAS_H

#include "families/genus2.h"

/* False, with r untouched, if the double has a degree below 2 or p holds the point with x = 0. */
static inline bool affine_double(const gf_field *f, g2_divisor *r, const g2_divisor *p)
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
    MUL(w, w, i);
    SQR(s1, k0);
    MUL(s1, s1, i);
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
static inline bool affine_add(const gf_field *f, g2_divisor *r, const g2_divisor *p,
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
    DOT(s1, e, g, w3, q->u1);
    ADD(s1, s1, w2);
    ADD(s1, s1, w3);
    MAC(s0, q->u0, w3, w2);
    MUL(e, resultant, s1);
    if (IS_ZERO(e))
        return false;

    gf c, w, s, l2, l1, l0;
    INV(i, e);
    MUL(j, resultant, i);
    SQR(e, s1);
    MUL(c, e, i);
    MUL(w, resultant, j);
    MUL(s, s0, j);
    ADD(l2, p->u1, s);
    MAC(l1, p->u1, s, p->u0);
    MUL(l0, p->u0, s);
    ADD(e, s, q->u1);
    ADD(g, s, z1);
    SQR(w2, w);
    DOT(e, e, g, z1, w2);
    ADD(w, w, l1);
    ADD(w, w, q->u0);
    ADD(r->u0, e, w);
    ADD(r->u1, z1, w2);

    ADD(l2, l2, r->u1);
    MAC(e, r->u1, l2, l1);
    ADD(e, e, r->u0);
    MAC(r->v1, e, c, p->v1);
    r->v1.w[0] ^= 1;
    MAC(e, r->u0, l2, l0);
    MAC(r->v0, e, c, p->v0);
    r->degree = 2;
    return true;
}

void g2_double(const g2_curve *c, g2_divisor *r, const g2_divisor *p)
{
    if (p->degree < 2 || !affine_double(&c->field, r, p))
        g2_cantor_add(c, r, p, p);
}

void g2_add(const g2_curve *c, g2_divisor *r, const g2_divisor *p, const g2_divisor *q)
{
    if (p->degree < 2 || q->degree < 2 || !affine_add(&c->field, r, p, q))
        g2_cantor_add(c, r, p, q);
}

void g2_projective_double(const gf_field *f, g2_projective *p)
{
    gf k1, k0, zz, kk, b, e, g, h, n, s, t;
    SQR(k1, p->u1);
    ADD(e, p->v1, p->z);
    MUL(e, p->v1, e);
    DOT(k0, p->z, e, p->u1, k1);
    MUL(b, p->u0, k1);
    SQR(zz, p->z);
    MAC(h, p->v0, zz, b);
    DOT(h, p->z, h, k0, p->u1);
    SQR(g, p->v1);
    DOT(g, g, k0, k1, b);
    MUL(n, p->u0, zz);
    DOT(t, n, zz, k1, k0);
    SQR(s, b);
    DOT(s, s, zz, t, k0);
    SQR(n, n);
    SQR(kk, k0);
    DOT(g, kk, g, t, n);

    MUL(p->v1, g, zz);
    MUL(e, zz, k0);
    MUL(p->u0, e, s);
    MUL(e, e, zz);
    MUL(p->u1, e, n);
    MUL(p->z, e, kk);
    MUL(k0, kk, k0);
    DOT(p->v0, k0, h, t, s);
}

void g2_projective_add(const gf_field *f, g2_projective *p, const g2_divisor *q)
{
    gf z1, z2, z3, w0, w1, y, resultant, s1, s0;
    MAC(z1, p->z, q->u1, p->u1);
    MAC(z2, p->z, q->u0, p->u0);
    MAC(w0, p->z, q->v0, p->v0);
    MAC(w1, p->z, q->v1, p->v1);
    DOT(s1, w1, z2, z1, w0);
    MAC(z3, z1, q->u1, z2);
    MUL(y, z1, q->u0);
    DOT(resultant, y, z1, z2, z3);
    DOT(s0, y, w1, z3, w0);

    gf ss, rr, g, h, j, n1, n0, e1, e0;
    MUL(j, s0, s1);
    MUL(g, resultant, s1);
    SQR(ss, s1);
    SQR(rr, resultant);
    DOT(n1, rr, p->z, z1, ss);
    DOT(n0, z3, ss, z1, rr);
    SQR(y, s0);
    ADD(y, y, g);
    MAC(n0, p->z, y, n0);
    MAC(e0, ss, p->u0, n0);
    MAC(e1, ss, q->u1, rr);
    MUL(h, ss, g);
    MUL(p->u0, g, n0);
    MUL(p->u1, g, n1);

    DOT(y, e1, n0, j, e0);
    MAC(p->v0, h, p->v0, y);
    MAC(y, j, p->z, n1);
    DOT(y, y, e1, ss, e0);
    ADD(e0, p->v1, p->z);
    MAC(p->v1, h, e0, y);
    MUL(p->z, h, p->z);
}

#endif
