/*
 * g2_mul on the genus-2 coprocessor, by double-and-add from the top bit.
 *
 * The device's formulas cover divisors of degree 2 in general position. It stops at any other
 * case, with its registers spoilt, since operations overlap. The driver then repeats the run up to
 * that bit, does the bit by Cantor's algorithm, and hands back to the device.
 */
#include "../scheduled/driver.h"
#include "families/genus2.h"
#include "programs/harness.h"

/* The first of four inputs each. The outputs are the accumulator. */
enum { ACCUMULATOR = 0, BASE_DIVISOR = 4 };

static void put_divisor(const gf_field *f, uint32_t first, const g2_divisor *p)
{
    const gf *const coefficients[] = {&p->u1, &p->u0, &p->v1, &p->v0};
    for (uint32_t i = 0; i < 4; i++)
        scheduled_put(OPGAIN_HECC_BASE, f, first + i, coefficients[i]);
}

static void get_divisor(const gf_field *f, g2_divisor *r)
{
    gf *const coefficients[] = {&r->u1, &r->u0, &r->v1, &r->v0};
    for (uint32_t i = 0; i < 4; i++)
        scheduled_get(OPGAIN_HECC_BASE, f, coefficients[i], i);
}

/* Takes `sum` through as many of k's lowest `bits` as the device can. Returns how many are left. */
static int advance(const gf_field *f, g2_divisor *sum, const scalar *k, int bits,
                   const g2_divisor *p)
{
    int left = 0;
    while (left < bits) {
        put_divisor(f, ACCUMULATOR, sum);
        put_divisor(f, BASE_DIVISOR, p);
        const uint32_t status = scheduled_run(OPGAIN_HECC_BASE, k, bits, left);
        if ((status & SCHEDULED_STOPPED_MASK) == 0) {
            get_divisor(f, sum);
            break;
        }
        left += (int)(status & SCHEDULED_STOPPED_MASK);
    }
    return left;
}

void g2_mul(const g2_curve *c, g2_divisor *r, const scalar *k, const g2_divisor *p)
{
    int bits = scalar_length(k) - 1;
    if (bits < 0) {
        g2_set_neutral(c, r);
        return;
    }
    g2_divisor sum;
    g2_copy(c, &sum, p);
    while (bits > 0) {
        if (sum.degree == 2 && p->degree == 2)
            bits = advance(&c->field, &sum, k, bits, p);
        if (bits > 0) {
            harness_begin(REGION_EXCEPTIONAL_CASE);
            g2_cantor_add(c, &sum, &sum, &sum);
            if (scalar_bit(k, --bits))
                g2_cantor_add(c, &sum, &sum, p);
            harness_end(REGION_EXCEPTIONAL_CASE);
        }
    }
    g2_copy(c, r, &sum);
}
