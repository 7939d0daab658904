/*
 * The curves y^2 + xy = x^3 + ax^2 + b over GF((2^m)^2) = GF(2^m)[t] / (t^2 + t + 1), for odd m.
 * A result may alias any operand.
 */
#ifndef BENCHMARKS_FAMILIES_COMPOSITE_H
#define BENCHMARKS_FAMILIES_COMPOSITE_H

#include "field/gf.h"
#include "scalar/scalar.h"

/* Stands for ht + l. */
typedef struct {
    gf h, l;
} gf2;

/* At infinity x and y are 0. */
typedef struct {
    gf2 x, y;
    bool infinity;
} composite_point;

typedef struct {
    gf_field field; /* the subfield GF(2^m) */
    gf2 a, b;
    composite_point base;
    scalar order;      /* n, of the base point; odd */
    gf2 b_fourth_root; /* set by composite_prepare */
} composite_curve;

void gf2_add(const gf_field *f, gf2 *r, const gf2 *a, const gf2 *b);
/* 3M, 2S, and 1I + 3M + 1S in the subfield. The inverse of 0 is 0. */
void gf2_mul(const gf_field *f, gf2 *r, const gf2 *a, const gf2 *b);
void gf2_sqr(const gf_field *f, gf2 *r, const gf2 *a);
void gf2_inv(const gf_field *f, gf2 *r, const gf2 *a);
bool gf2_is_zero(const gf_field *f, const gf2 *a);

void composite_prepare(composite_curve *c);

/*
 * r = kp, for 0 <= k < n and a multiple p of the base point, infinity included.
 * It has a source file to itself, which a coprocessor's driver replaces.
 */
void composite_mul(const composite_curve *c, composite_point *r, const scalar *k,
                   const composite_point *p);
/* The same for any k, by the ladder of Lopez and Dahab at 18M + 8S a bit. In every build. */
void composite_mul_generic(const composite_curve *c, composite_point *r, const scalar *k,
                           const composite_point *p);

#endif
