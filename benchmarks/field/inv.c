/* The three inversions. Each takes a != 0. Their names start with gf_inv for the profile's sake. */
#include "field/gf.h"
#include "field/shift.h"

/* The modulus, and a word for what a shift may touch above it. */
enum { WORK_WORDS = GF_MAX_WORDS + 1 };

/* A remainder of Euclid's algorithm, and the multiple of a that it stands for. */
typedef struct {
    uint32_t remainder[WORK_WORDS];
    uint32_t factor[WORK_WORDS];
} row;

POLY_INLINE void start_rows(const gf_field *f, row *u, row *v, const gf *a)
{
    const int n = f->words;
    for (int i = 0; i <= (f->m >> 5) + 1; i++) {
        u->remainder[i] = i < n ? a->w[i] : 0;
        v->remainder[i] = i < GF_MAX_WORDS ? f->modulus.w[i] : 0;
        u->factor[i] = v->factor[i] = 0;
    }
    u->factor[0] = 1;
}

/* The degree of a polynomial that is not 0, given a bound on it. */
POLY_INLINE int degree(const uint32_t *a, int at_most)
{
    int top = at_most >> 5;
    while (a[top] == 0)
        top--;
    return 32 * top + 31 - __builtin_clz(a[top]);
}

POLY_INLINE void exchange(row **u, int *u_degree, row **v, int *v_degree)
{
    row *const held = *u;
    *u = *v;
    *v = held;
    const int held_degree = *u_degree;
    *u_degree = *v_degree;
    *v_degree = held_degree;
}

/* The extended Euclidean algorithm. Each row keeps factor * a = remainder in the field. */
static void gf_inv_euclid(const gf_field *f, gf *r, const gf *a)
{
    row rows[2];
    row *u = &rows[0];
    row *v = &rows[1];
    start_rows(f, u, v, a);
    const int m = f->m;
    int v_degree = m;
    for (int u_degree = degree(u->remainder, m); u_degree > 0;
         u_degree = degree(u->remainder, u_degree)) {
        if (u_degree < v_degree)
            exchange(&u, &u_degree, &v, &v_degree);
        const int shift = u_degree - v_degree;
        poly_add_shifted(u->remainder, v->remainder, (v_degree >> 5) + 1, shift);
        /* One row's factor and the other's remainder have degrees that add up to m at most. */
        poly_add_shifted(u->factor, v->factor, ((m - u_degree) >> 5) + 1, shift);
    }
    for (int i = 0; i < f->words; i++)
        r->w[i] = u->factor[i];
}

/* b = b / z^bits in the field, for 1 to 31 bits: add the multiple of the modulus that clears them.
 */
POLY_INLINE void divide_by_power_of_z(const gf_field *f, uint32_t *b, int bits)
{
    const int middle_terms = f->terms - 1;
    /* The quotient's bits become right from the low end, the least middle exponent at a time. */
    uint32_t quotient = b[0];
    for (int right = f->exponent[middle_terms - 1]; right < bits;
         right += f->exponent[middle_terms - 1]) {
        uint32_t better = f->m < 32 ? b[0] ^ quotient << f->m : b[0];
        for (int term = 0; term < middle_terms; term++)
            if (f->exponent[term] < 32)
                better ^= quotient << f->exponent[term];
        quotient = better;
    }
    quotient &= (1U << bits) - 1;
    poly_add_shifted(b, &quotient, 1, f->m);
    for (int term = 0; term < f->terms; term++)
        poly_add_shifted(b, &quotient, 1, f->exponent[term]);
    poly_shift_down(b, b, (f->m >> 5) + 2, bits);
}

/*
 * The almost-inverse algorithm of Schroeppel, Orman, O'Malley and Spatscheck. Each row keeps
 * factor * a = remainder * z^k, clearing bits from the low end; z^k is divided out afterwards.
 */
static void gf_inv_almost(const gf_field *f, gf *r, const gf *a)
{
    row rows[2];
    row *u = &rows[0];
    row *v = &rows[1];
    start_rows(f, u, v, a);
    int u_degree = degree(u->remainder, f->m);
    int v_degree = f->m;
    int factor_words = 1;
    int k = 0;
    for (;;) {
        while ((u->remainder[0] & 1) == 0) {
            const int zeros = __builtin_ctz(u->remainder[0] | 1U << 31);
            poly_shift_down(u->remainder, u->remainder, (u_degree >> 5) + 1, zeros);
            const uint32_t carry = poly_shift_up(v->factor, factor_words, zeros);
            if (carry)
                v->factor[factor_words++] = carry;
            u_degree -= zeros;
            k += zeros;
        }
        if (u_degree == 0)
            break;
        if (u_degree < v_degree)
            exchange(&u, &u_degree, &v, &v_degree);
        poly_add_shifted(u->remainder, v->remainder, (v_degree >> 5) + 1, 0);
        poly_add_shifted(u->factor, v->factor, factor_words, 0);
        u_degree = degree(u->remainder, u_degree);
    }
    for (; k > 0; k -= 31)
        divide_by_power_of_z(f, u->factor, k < 31 ? k : 31);
    for (int i = 0; i < f->words; i++)
        r->w[i] = u->factor[i];
}

/*
 * 1 / a = a^(2^m - 2), by Itoh and Tsujii's chain over the bits of m - 1: m - 1 squarings, and 9
 * multiplications at m = 163. Never inlined, because the operation counts look for its name.
 */
__attribute__((noinline)) static void gf_inv_itoh_tsujii(const gf_field *f, gf *r, const gf *a)
{
    const unsigned target = (unsigned)f->m - 1;
    gf power; /* a^(2^ones - 1) */
    gf shifted;
    gf_copy(f, &power, a);
    for (int bit = 30 - __builtin_clz(target); bit >= 0; bit--) {
        const unsigned ones = target >> (bit + 1);
        gf_sqr(f, &shifted, &power);
        for (unsigned i = 1; i < ones; i++)
            gf_sqr(f, &shifted, &shifted);
        gf_mul(f, &power, &power, &shifted);
        if (target >> bit & 1) {
            gf_sqr(f, &power, &power);
            gf_mul(f, &power, &power, a);
        }
    }
    gf_sqr(f, r, &power);
}

void gf_inv(const gf_field *f, gf *r, const gf *a)
{
    if (gf_is_zero(f, a))
        gf_set(f, r, 0);
    else if (f->inv == GF_EUCLID)
        gf_inv_euclid(f, r, a);
    else if (f->inv == GF_ALMOST_INVERSE)
        gf_inv_almost(f, r, a);
    else
        gf_inv_itoh_tsujii(f, r, a);
}
