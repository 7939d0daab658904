/*
 * Scalar multiplication on the hybrid-double processor, for each kind of curve that it serves.
 * The device changes the basis, and takes a Weierstrass point to its Edwards form and back.
 */
#include "../scheduled/driver.h"
#include "families/edwards.h"
#include "families/hessian.h"

enum { X, Y, PRODUCT_MARKER, SUCCESSOR_MARKER };

/* In the status: kP is neutral, and on a Hessian curve (k + 1)P is. x and y then mean nothing. */
enum {
    NEUTRAL = SCHEDULED_OUTPUT_IS_ZERO << PRODUCT_MARKER,
    NEGATION = SCHEDULED_OUTPUT_IS_ZERO << SUCCESSOR_MARKER
};

/* As in the paper, the ladder takes m - 1 steps for any scalar that fits them. */
static uint32_t ladder(const gf_field *f, const scalar *k, const gf *x, const gf *y)
{
    const int length = scalar_length(k);
    scheduled_put(OPGAIN_HYBRID_BASE, f, X, x);
    scheduled_put(OPGAIN_HYBRID_BASE, f, Y, y);
    return scheduled_run(OPGAIN_HYBRID_BASE, k, length < f->m ? f->m - 1 : length, 0);
}

static void fetch(const gf_field *f, uint32_t status, gf *x, gf *y)
{
    if (status & NEUTRAL) {
        gf_set(f, x, 0);
        gf_set(f, y, 0);
    } else {
        scheduled_get(OPGAIN_HYBRID_BASE, f, x, X);
        scheduled_get(OPGAIN_HYBRID_BASE, f, y, Y);
    }
}

void ec_mul(const ec_curve *c, ec_point *r, const scalar *k, const ec_point *p)
{
    const uint32_t status = p->infinity ? NEUTRAL : ladder(&c->field, k, &p->x, &p->y);
    fetch(&c->field, status, &r->x, &r->y);
    r->infinity = (status & NEUTRAL) != 0;
}

void edwards_mul(const edwards_curve *c, edwards_point *r, const scalar *k, const edwards_point *p)
{
    fetch(&c->field, ladder(&c->field, k, &p->x, &p->y), &r->x, &r->y);
}

void hessian_mul(const hessian_curve *c, hessian_point *r, const scalar *k, const hessian_point *p)
{
    const gf_field *f = &c->field;
    const uint32_t status = p->infinity ? NEUTRAL : ladder(f, k, &p->x, &p->y);
    if (status & NEGATION) {
        const gf x = p->x;
        gf_copy(f, &r->x, &p->y);
        gf_copy(f, &r->y, &x);
    } else {
        fetch(f, status, &r->x, &r->y);
    }
    r->infinity = (status & NEUTRAL) != 0;
}
