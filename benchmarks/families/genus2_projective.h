/*
 * The inversion-free formulas of genus2.h: the affine ones with their denominators cleared.
 * A build holds one copy, included after families/formula.h or tuned/formula.h.
 */
#ifndef BENCHMARKS_FAMILIES_GENUS2_PROJECTIVE_H
#define BENCHMARKS_FAMILIES_GENUS2_PROJECTIVE_H

#include "families/genus2.h"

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
