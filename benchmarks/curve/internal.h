/* What the parts of the curve library share: coordinate systems and the ladder. */
#ifndef BENCHMARKS_CURVE_INTERNAL_H
#define BENCHMARKS_CURVE_INTERNAL_H

#include "curve/ec.h"

/* A point in the curve's `coords`. In affine coordinates z is unused. */
typedef struct {
    ec_point xy;
    gf z;
} ec_projective;

/* The group law in one system. Operands are finite, and r may alias any of them. */
typedef struct {
    void (*twice)(const ec_curve *c, ec_projective *r, const ec_projective *p);
    void (*add)(const ec_curve *c, ec_projective *r, const ec_projective *p,
                const ec_projective *q);
    void (*add_mixed)(const ec_curve *c, ec_projective *r, const ec_projective *p,
                      const ec_point *q);
    /* Makes p->xy affine, given 1 / z. Null in affine coordinates. */
    void (*scale)(const ec_curve *c, ec_projective *p, const gf *z_inverse);
} ec_system;

extern const ec_system ec_lopez_dahab, ec_jacobian;

/* The same in c->coords, for any points of the curve. */
void ec_projective_double(const ec_curve *c, ec_projective *r, const ec_projective *p);
void ec_projective_add(const ec_curve *c, ec_projective *r, const ec_projective *p,
                       const ec_projective *q);
void ec_projective_add_mixed(const ec_curve *c, ec_projective *r, const ec_projective *p,
                             const ec_point *q);

void ec_projective_from_affine(const ec_curve *c, ec_projective *r, const ec_point *p);
/* Makes each point's xy affine with one inversion in all, for up to 2^EC_MAX_WINDOW points. */
void ec_normalise(const ec_curve *c, ec_projective *points, int count);

/* r = kp, for k != 0 and a finite p. */
void ec_mul_ladder(const ec_curve *c, ec_point *r, const scalar *k, const ec_point *p);

/* r = coefficient * a. */
static inline void ec_times(const gf_field *f, gf *r, const ec_coefficient *coefficient,
                            const gf *a)
{
    if (coefficient->is_zero)
        gf_set(f, r, 0);
    else if (!coefficient->is_one)
        gf_mul(f, r, &coefficient->value, a);
    else if (r != a)
        gf_copy(f, r, a);
}

#endif
