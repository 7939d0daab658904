/*
 * The Jacobians of the curves y^2 + xy = x^5 + f1 x + f0 over GF(2^m).
 * A result may alias any operand.
 */
#ifndef BENCHMARKS_FAMILIES_GENUS2_H
#define BENCHMARKS_FAMILIES_GENUS2_H

#include "field/gf.h"
#include "scalar/scalar.h"

/*
 * Mumford's pair (x^2 + u1 x + u0, v1 x + v0). Of degree 1 it is (x + u0, v0), and of degree 0 the
 * neutral element. Unused coefficients are 0.
 */
typedef struct {
    gf u1, u0, v1, v0;
    int degree;
} g2_divisor;

/* Stands for the divisor of degree 2 whose coefficients are these, divided by z. */
typedef struct {
    gf u1, u0, v1, v0, z;
} g2_projective;

enum { G2_MAX_WINDOW = 6 };

typedef struct {
    gf_field field;
    gf f1, f0;
    g2_divisor base;
    scalar order; /* N, of the base divisor */
    bool affine;  /* or inversion-free */
    int window;   /* 2 to G2_MAX_WINDOW */
} g2_curve;

void g2_set_neutral(const g2_curve *c, g2_divisor *r);
void g2_copy(const g2_curve *c, g2_divisor *r, const g2_divisor *p);
void g2_negate(const g2_curve *c, g2_divisor *r, const g2_divisor *p);

/* The group law for any two divisors, equal or not, by Cantor's algorithm. Slow. */
void g2_cantor_add(const g2_curve *c, g2_divisor *r, const g2_divisor *p, const g2_divisor *q);
/* The same, by explicit formulas where they apply: 1I + 21M + 3S, and 1I + 9M + 6S. */
void g2_add(const g2_curve *c, g2_divisor *r, const g2_divisor *p, const g2_divisor *q);
void g2_double(const g2_curve *c, g2_divisor *r, const g2_divisor *p);

/*
 * p += q for a q of degree 2, in 32M + 3S, and p += p in 25M + 6S. A case that the formulas do not
 * cover makes z zero, and so does every later step.
 */
void g2_projective_add(const gf_field *f, g2_projective *p, const g2_divisor *q);
void g2_projective_double(const gf_field *f, g2_projective *p);

/* r = kp, for 0 <= k < N. It has a source file to itself, which a coprocessor's driver replaces. */
void g2_mul(const g2_curve *c, g2_divisor *r, const scalar *k, const g2_divisor *p);
/* r = kp for any k and any divisor, by the NAF of width c->window. In every build. */
void g2_mul_generic(const g2_curve *c, g2_divisor *r, const scalar *k, const g2_divisor *p);

#endif
