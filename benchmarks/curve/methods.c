/* Scalar multiplication from a table of affine points, and the choice among the methods. */
#include "curve/internal.h"
#include "programs/harness.h"

/* Width-w NAF: a doubling for each bit, and an addition for one bit in w + 1. */
static void mul_wnaf(const ec_curve *c, ec_projective *sum, const scalar *k, const ec_point *p)
{
    const int count = 1 << (c->window - 2);
    ec_projective odd[1 << (EC_MAX_WINDOW - 2)]; /* p, 3p, 5p, ... */

    harness_begin(REGION_PRECOMPUTATION);
    ec_projective_from_affine(c, &odd[0], p);
    if (count > 1) {
        ec_projective twice;
        ec_projective_double(c, &twice, &odd[0]);
        ec_projective_add_mixed(c, &odd[1], &twice, p);
        for (int i = 2; i < count; i++)
            ec_projective_add(c, &odd[i], &odd[i - 1], &twice);
        ec_normalise(c, &odd[1], count - 1);
    }
    harness_end(REGION_PRECOMPUTATION);

    int8_t digits[SCALAR_BITS + 1];
    for (int i = scalar_naf(digits, k, c->window) - 1; i >= 0; i--) {
        ec_projective_double(c, sum, sum);
        if (digits[i] > 0) {
            ec_projective_add_mixed(c, sum, sum, &odd[digits[i] / 2].xy);
        } else if (digits[i] < 0) {
            ec_point negated;
            ec_negate(c, &negated, &odd[-digits[i] / 2].xy);
            ec_projective_add_mixed(c, sum, sum, &negated);
        }
    }
}

/*
 * Lim and Lee's fixed-base comb. k is cut into w rows of d bits, and each column picks a point of
 * the table: d doublings and about d additions, after (w - 1) d doublings for the table.
 */
static void mul_comb(const ec_curve *c, ec_projective *sum, const scalar *k, const ec_point *p)
{
    const int rows = c->window;
    /* The table suits every k below the order, as it must if it is to be kept. */
    const int bits = scalar_length(scalar_compare(k, &c->order) > 0 ? k : &c->order);
    const int columns = (bits + rows - 1) / rows;
    /* Entry j is the sum of 2^(d row) p over the rows that are set in j. */
    ec_projective table[1 << EC_MAX_WINDOW];

    harness_begin(REGION_PRECOMPUTATION);
    ec_projective_from_affine(c, &table[1], p);
    for (int top = 2; top < 1 << rows; top *= 2) {
        ec_projective_double(c, &table[top], &table[top / 2]);
        for (int i = 1; i < columns; i++)
            ec_projective_double(c, &table[top], &table[top]);
        ec_projective_add_mixed(c, &table[top + 1], &table[top], p);
        for (int rest = 2; rest < top; rest++)
            ec_projective_add(c, &table[top + rest], &table[top], &table[rest]);
    }
    ec_normalise(c, &table[2], (1 << rows) - 2);
    harness_end(REGION_PRECOMPUTATION);

    for (int column = columns - 1; column >= 0; column--) {
        unsigned entry = 0;
        for (int row = 0; row < rows; row++)
            entry |= scalar_bit(k, row * columns + column) << row;
        ec_projective_double(c, sum, sum);
        if (entry)
            ec_projective_add_mixed(c, sum, sum, &table[entry].xy);
    }
}

void ec_mul_generic(const ec_curve *c, ec_point *r, const scalar *k, const ec_point *p)
{
    if (p->infinity || scalar_length(k) == 0) {
        ec_set_infinity(c, r);
    } else if (c->method == EC_LADDER) {
        ec_mul_ladder(c, r, k, p);
    } else {
        ec_projective sum;
        ec_set_infinity(c, &sum.xy);
        if (c->method == EC_WNAF)
            mul_wnaf(c, &sum, k, p);
        else
            mul_comb(c, &sum, k, p);
        ec_normalise(c, &sum, 1);
        ec_copy(c, r, &sum.xy);
    }
}
