/* Picks the coordinate system, and keeps infinity away from its formulas. */
#include "curve/internal.h"

#include <stddef.h>

static void affine_double(const ec_curve *c, ec_projective *r, const ec_projective *p)
{
    ec_double(c, &r->xy, &p->xy);
}

static void affine_add(const ec_curve *c, ec_projective *r, const ec_projective *p,
                       const ec_projective *q)
{
    ec_add(c, &r->xy, &p->xy, &q->xy);
}

static void affine_add_mixed(const ec_curve *c, ec_projective *r, const ec_projective *p,
                             const ec_point *q)
{
    ec_add(c, &r->xy, &p->xy, q);
}

static const ec_system affine = {affine_double, affine_add, affine_add_mixed, NULL};

static const ec_system *const systems[] = {
    [EC_LOPEZ_DAHAB] = &ec_lopez_dahab,
    [EC_AFFINE] = &affine,
    [EC_JACOBIAN] = &ec_jacobian,
};

static void copy(const ec_curve *c, ec_projective *r, const ec_projective *p)
{
    ec_copy(c, &r->xy, &p->xy);
    gf_copy(&c->field, &r->z, &p->z);
}

void ec_projective_from_affine(const ec_curve *c, ec_projective *r, const ec_point *p)
{
    ec_copy(c, &r->xy, p);
    gf_set(&c->field, &r->z, 1);
}

void ec_projective_double(const ec_curve *c, ec_projective *r, const ec_projective *p)
{
    if (p->xy.infinity)
        ec_set_infinity(c, &r->xy);
    else
        systems[c->coords]->twice(c, r, p);
}

void ec_projective_add(const ec_curve *c, ec_projective *r, const ec_projective *p,
                       const ec_projective *q)
{
    if (p->xy.infinity || q->xy.infinity)
        copy(c, r, p->xy.infinity ? q : p);
    else
        systems[c->coords]->add(c, r, p, q);
}

void ec_projective_add_mixed(const ec_curve *c, ec_projective *r, const ec_projective *p,
                             const ec_point *q)
{
    if (p->xy.infinity)
        ec_projective_from_affine(c, r, q);
    else if (q->infinity)
        copy(c, r, p);
    else
        systems[c->coords]->add_mixed(c, r, p, q);
}

/* Montgomery's trick: invert the product of every z, then take the factors off it one by one. */
void ec_normalise(const ec_curve *c, ec_projective *points, int count)
{
    const gf_field *f = &c->field;
    const ec_system *system = systems[c->coords];
    ec_projective *finite[1 << EC_MAX_WINDOW];
    int last = -1;
    for (int i = 0; i < count; i++)
        if (!points[i].xy.infinity)
            finite[++last] = &points[i];
    if (last < 0 || !system->scale)
        return;

    gf product[1 << EC_MAX_WINDOW];
    gf_copy(f, &product[0], &finite[0]->z);
    for (int i = 1; i <= last; i++)
        gf_mul(f, &product[i], &product[i - 1], &finite[i]->z);
    gf inverse;
    gf_inv(f, &inverse, &product[last]);
    for (int i = last; i > 0; i--) {
        gf z_inverse;
        gf_mul(f, &z_inverse, &inverse, &product[i - 1]);
        gf_mul(f, &inverse, &inverse, &finite[i]->z);
        system->scale(c, finite[i], &z_inverse);
    }
    system->scale(c, finite[0], &inverse);
}
