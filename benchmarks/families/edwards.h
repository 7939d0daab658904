/*
 * The binary Edwards curves d1(x + y) + d2(x^2 + y^2) = xy + xy(x + y) + x^2 y^2 over GF(2^m), with
 * m odd, d2 of trace 1, and twice an odd number n of points. The neutral element is (0, 0).
 */
#ifndef BENCHMARKS_FAMILIES_EDWARDS_H
#define BENCHMARKS_FAMILIES_EDWARDS_H

#include "field/gf.h"
#include "scalar/scalar.h"

typedef struct {
    gf x, y;
} edwards_point;

typedef struct {
    gf_field field;
    gf d1, d2;
    edwards_point base;
    scalar order; /* n */
    /* Set by edwards_prepare. */
    gf ratio;          /* d2 / d1 */
    gf c1, c2, c3, c4; /* the square roots of d1, ratio + 1, c1 and c2 */
} edwards_curve;

void edwards_prepare(edwards_curve *c);

/*
 * r = kp, for 0 <= k < n and a multiple p of the base point. r may alias p.
 * It has a source file to itself, which a coprocessor's driver replaces.
 */
void edwards_mul(const edwards_curve *c, edwards_point *r, const scalar *k, const edwards_point *p);
/* The same for any k, by the ladder on w = x + y at 10M + 4S a bit. In every build. */
void edwards_mul_generic(const edwards_curve *c, edwards_point *r, const scalar *k,
                         const edwards_point *p);

#endif
