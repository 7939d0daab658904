/*
 * The generalized Hessian curves x^3 + y^3 + c = dxy over GF(2^m), with m odd and c = 1. Every
 * element of such a field is a cube, so scaling x and y gives any curve that c.
 */
#ifndef BENCHMARKS_FAMILIES_HESSIAN_H
#define BENCHMARKS_FAMILIES_HESSIAN_H

#include "curve/ec.h"

/* The neutral element (1 : 1 : 0) is marked `infinity`, with x and y 0. */
typedef ec_point hessian_point;

typedef struct {
    gf_field field;
    gf d;
    hessian_point base;
    scalar order; /* n, of the base point; a prime above 3 */
    /* Set by hessian_prepare. */
    gf d_inverse;
    gf c1, c2; /* d^3, and 1 / sqrt(d^3) */
} hessian_curve;

void hessian_prepare(hessian_curve *c);

/*
 * r = kp, for 0 <= k < n and a multiple p of the base point. r may alias p.
 * It has a source file to itself, which a coprocessor's driver replaces.
 */
void hessian_mul(const hessian_curve *c, hessian_point *r, const scalar *k, const hessian_point *p);
/* The same for any k, by the ladder on w = x^3 + y^3 at 7M + 4S a bit. In every build. */
void hessian_mul_generic(const hessian_curve *c, hessian_point *r, const scalar *k,
                         const hessian_point *p);

#endif
