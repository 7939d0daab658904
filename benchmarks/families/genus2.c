/* Divisors, and their multiples by the width-w non-adjacent form. */
#include "families/genus2.h"

#include "families/formula.h"
#include "programs/harness.h"

void g2_set_neutral(const g2_curve *c, g2_divisor *r)
{
    gf_set(&c->field, &r->u1, 0);
    gf_set(&c->field, &r->u0, 0);
    gf_set(&c->field, &r->v1, 0);
    gf_set(&c->field, &r->v0, 0);
    r->degree = 0;
}

void g2_copy(const g2_curve *c, g2_divisor *r, const g2_divisor *p)
{
    const gf_field *f = &c->field;
    COPY(r->u1, p->u1);
    COPY(r->u0, p->u0);
    COPY(r->v1, p->v1);
    COPY(r->v0, p->v0);
    r->degree = p->degree;
}

/* v becomes v + x, modulo u. */
void g2_negate(const g2_curve *c, g2_divisor *r, const g2_divisor *p)
{
    g2_copy(c, r, p);
    if (r->degree == 2)
        r->v1.w[0] ^= 1;
    else
        gf_add(&c->field, &r->v0, &r->v0, &r->u0);
}

enum { MAX_ODD_DIGITS = 1 << (G2_MAX_WINDOW - 1) };

/* A recoded scalar, and the multiples of a divisor that its digits stand for. */
typedef struct {
    int8_t digits[SCALAR_BITS + 1];
    int length;
    g2_divisor multiples[MAX_ODD_DIGITS];
} recoding;

static int slot(int odd_digit)
{
    return (odd_digit + MAX_ODD_DIGITS - 1) / 2;
}

/* Returns whether all the multiples have degree 2. */
static bool precompute(const g2_curve *c, g2_divisor *multiples, const g2_divisor *p)
{
    const int largest = (1 << (c->window - 1)) - 1;
    g2_divisor twice;
    if (largest > 1)
        g2_double(c, &twice, p);
    g2_copy(c, &multiples[slot(1)], p);
    bool ordinary = true;
    for (int digit = 1; digit <= largest; digit += 2) {
        g2_divisor *multiple = &multiples[slot(digit)];
        if (digit > 1)
            g2_add(c, multiple, multiple - 1, &twice);
        g2_negate(c, &multiples[slot(-digit)], multiple);
        ordinary = ordinary && multiple->degree == 2;
    }
    return ordinary;
}

static void sum_in_affine(const g2_curve *c, g2_divisor *r, const recoding *k)
{
    g2_copy(c, r, &k->multiples[slot(k->digits[k->length - 1])]);
    for (int i = k->length - 2; i >= 0; i--) {
        g2_double(c, r, r);
        if (k->digits[i] != 0)
            g2_add(c, r, r, &k->multiples[slot(k->digits[i])]);
    }
}

/* False if some step was exceptional, which happens with a chance near 2^-m for each. */
static bool sum_without_inversions(const gf_field *f, g2_divisor *r, const recoding *k)
{
    const g2_divisor *first = &k->multiples[slot(k->digits[k->length - 1])];
    g2_projective sum;
    COPY(sum.u1, first->u1);
    COPY(sum.u0, first->u0);
    COPY(sum.v1, first->v1);
    COPY(sum.v0, first->v0);
    gf_set(f, &sum.z, 1);
    for (int i = k->length - 2; i >= 0; i--) {
        g2_projective_double(f, &sum);
        if (k->digits[i] != 0)
            g2_projective_add(f, &sum, &k->multiples[slot(k->digits[i])]);
    }
    if (IS_ZERO(sum.z))
        return false;
    INV(sum.z, sum.z);
    MUL(r->u1, sum.u1, sum.z);
    MUL(r->u0, sum.u0, sum.z);
    MUL(r->v1, sum.v1, sum.z);
    MUL(r->v0, sum.v0, sum.z);
    r->degree = 2;
    return true;
}

void g2_mul_generic(const g2_curve *c, g2_divisor *r, const scalar *k, const g2_divisor *p)
{
    recoding recoded;
    recoded.length = scalar_naf(recoded.digits, k, c->window);
    if (recoded.length == 0) {
        g2_set_neutral(c, r);
        return;
    }
    harness_begin(REGION_PRECOMPUTATION);
    const bool ordinary = precompute(c, recoded.multiples, p);
    harness_end(REGION_PRECOMPUTATION);
    if (c->affine || !ordinary || !sum_without_inversions(&c->field, r, &recoded))
        sum_in_affine(c, r, &recoded);
}
