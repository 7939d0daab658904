#include "field/gf.h"

static void prepare_montgomery(gf_field *f)
{
    /* Long division of 1 by the modulus, from the low end. */
    uint32_t remainder = 1;
    for (int bit = 0; bit < 32; bit++) {
        if (remainder >> bit & 1) {
            remainder ^= f->modulus.w[0] << bit;
            f->modulus_inverse |= 1U << bit;
        }
    }
    gf_wide radix = {{0}};
    radix.w[f->words] = 1;
    gf_reduce(f, &f->radix_squared, &radix);
    gf_sqr(f, &f->radix_squared, &f->radix_squared);
}

void gf_init(gf_field *f, int m, const int middle[3], gf_mul_method mul, gf_inv_method inv)
{
    *f = (gf_field){
        .m = m,
        .words = (m + 31) / 32,
        .terms = middle[1] ? 4 : 2,
        .exponent = {middle[0], middle[1], middle[2], 0},
        .mul = mul,
        .inv = inv,
    };
    f->modulus.w[m / 32] = 1U << m % 32;
    for (int i = 0; i < f->terms; i++)
        f->modulus.w[f->exponent[i] / 32] |= 1U << f->exponent[i] % 32;
    if (mul == GF_MONTGOMERY)
        prepare_montgomery(f);
}

void gf_set(const gf_field *f, gf *r, uint32_t value)
{
    r->w[0] = value;
    for (int i = 1; i < f->words; i++)
        r->w[i] = 0;
}

void gf_copy(const gf_field *f, gf *r, const gf *a)
{
    const int n = f->words;
    for (int i = 0; i < n; i++)
        r->w[i] = a->w[i];
}

static bool equals_word(const gf_field *f, const gf *a, uint32_t word)
{
    if (a->w[0] != word)
        return false;
    for (int i = 1; i < f->words; i++)
        if (a->w[i])
            return false;
    return true;
}

bool gf_is_zero(const gf_field *f, const gf *a)
{
    return equals_word(f, a, 0);
}

bool gf_is_one(const gf_field *f, const gf *a)
{
    return equals_word(f, a, 1);
}

bool gf_equal(const gf_field *f, const gf *a, const gf *b)
{
    for (int i = 0; i < f->words; i++)
        if (a->w[i] != b->w[i])
            return false;
    return true;
}

bool gf_is_reduced(const gf_field *f, const gf *a)
{
    return f->m % 32 == 0 || a->w[f->words - 1] >> f->m % 32 == 0;
}
