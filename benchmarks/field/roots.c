/* Square roots, traces and quadratic equations. */
#include "field/gf.h"

void gf_sqrt(const gf_field *f, gf *r, const gf *a)
{
    gf_copy(f, r, a);
    for (int i = 1; i < f->m; i++)
        gf_sqr(f, r, r);
}

/*
 * Sets bit i of r to the trace of z^i. That is the sum of the i-th powers of the modulus's roots,
 * which Newton's identities give from its few coefficients.
 */
static void basis_traces(const gf_field *f, gf *r)
{
    gf_set(f, r, (uint32_t)f->m & 1);
    for (int i = 1; i < f->m; i++) {
        uint32_t sum = 0;
        for (int term = 0; term < f->terms; term++) {
            const int earlier = i - (f->m - f->exponent[term]);
            if (earlier > 0)
                sum ^= r->w[earlier / 32] >> earlier % 32;
            else if (earlier == 0)
                sum ^= (uint32_t)i;
        }
        r->w[i / 32] |= (sum & 1) << i % 32;
    }
}

int gf_trace(const gf_field *f, const gf *a)
{
    gf traces;
    basis_traces(f, &traces);
    uint32_t sum = 0;
    for (int i = 0; i < f->words; i++)
        sum ^= a->w[i] & traces.w[i];
    return __builtin_parity(sum);
}

void gf_half_trace(const gf_field *f, gf *r, const gf *a)
{
    gf sum;
    gf_copy(f, &sum, a);
    for (int i = 0; i < f->m / 2; i++) {
        gf_sqr(f, &sum, &sum);
        gf_sqr(f, &sum, &sum);
        gf_add(f, &sum, &sum, a);
    }
    gf_copy(f, r, &sum);
}

/* For any t of trace 1, the sum of a^(2^i) t^(2^j) over i < j < m is a root, if there is one. */
static void solve_in_even_degree(const gf_field *f, gf *r, const gf *a)
{
    gf t;
    basis_traces(f, &t);
    int word = 0;
    while (t.w[word] == 0)
        word++;
    const uint32_t lowest = t.w[word] & -t.w[word];
    gf_set(f, &t, 0);
    t.w[word] = lowest;

    gf t_sum;
    gf term;
    gf_copy(f, &t_sum, &t);
    gf_set(f, r, 0);
    for (int i = 1; i < f->m; i++) {
        gf_sqr(f, r, r);
        gf_sqr(f, &t_sum, &t_sum);
        gf_mul(f, &term, &t_sum, a);
        gf_add(f, r, r, &term);
        gf_add(f, &t_sum, &t_sum, &t);
    }
}

bool gf_solve_quadratic(const gf_field *f, gf *r, const gf *a)
{
    gf root;
    gf image;
    if (f->m % 2)
        gf_half_trace(f, &root, a);
    else
        solve_in_even_degree(f, &root, a);
    gf_sqr(f, &image, &root);
    gf_add(f, &image, &image, &root);
    const bool solved = gf_equal(f, &image, a);
    gf_copy(f, r, &root);
    return solved;
}
