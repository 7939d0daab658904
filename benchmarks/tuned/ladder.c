/*
 * The Montgomery ladder in Lopez and Dahab's form, at 6M + 4S a bit, or 5M + 4S where b is 1.
 * It runs the same instructions for every scalar of one length. Addresses do depend on the scalar.
 */
#define POINTER_REGISTERS 0 /* every operand of a step lies on the stack */

#include "curve/ec.h"
#include "tuned/arithmetic.h"

/* Stands for the coordinate x / z. */
typedef struct {
    uint32_t x[WORDS], z[WORDS];
} rung;

/* The products of two rungs that a step needs. */
typedef struct {
    element cross[2]; /* each rung's x times the other's z */
    element own;      /* x times z of the rung that is doubled */
    rung copy;
} products;

#if TUNED_MULTIPLIER == TUNED_COMB

/* A factor that every step uses. Its table repays itself within about forty steps. */
typedef byte_table constant;

INLINE void set_constant(constant *r, const uint32_t *a)
{
    gf_mul_tabulate_bytes(r, a);
}

/* ab + addend. */
INLINE element scale(const constant *a, const uint32_t *b, const uint32_t *addend)
{
    element term;
    gf_mul_by_bytes(term.w, a, b);
    return plus(load(term.w), addend);
}

/* Returns the rung that is to be doubled. Two products share a table. */
INLINE const rung *multiply_rungs(products *r, const rung rungs[2], unsigned doubled)
{
    const rung *p = &rungs[doubled];
    const rung *q = &rungs[doubled ^ 1];
    multiply_both(r->own.w, r->cross[0].w, p->z, p->x, q->x);
    multiply(r->cross[1].w, q->z, p->x, NULL);
    return p;
}

#else

typedef element constant;

INLINE void set_constant(constant *r, const uint32_t *a)
{
    store(r->w, load(a));
}

INLINE element scale(const constant *a, const uint32_t *b, const uint32_t *addend)
{
    return product_plus(b, a->w, addend);
}

/* Returns a copy of the rung that is to be doubled, which needs no register to point at it. */
INLINE const rung *multiply_rungs(products *r, const rung rungs[2], unsigned doubled)
{
    store(r->copy.x, load(rungs[doubled].x));
    store(r->copy.z, load(rungs[doubled].z));
    multiply(r->own.w, r->copy.z, r->copy.x, NULL);
    multiply(r->cross[0].w, rungs[0].z, rungs[1].x, NULL);
    multiply(r->cross[1].w, rungs[1].z, rungs[0].x, NULL);
    return &r->copy;
}

#endif

enum { DOUBLE, SUM };

/*
 * Leaves kp and (k + 1)p in `ends`, where p has this x. A step adds the two rungs, which needs no
 * choice, and doubles the one that the bit picks. The results go to the same places for either bit.
 *     double:  z = (X Z)^2,            x = (X + b^(1/4) Z)^4
 *     sum:     z = (X1 Z2 + X2 Z1)^2,  x = x(p) z + X1 Z2 X2 Z1
 */
static OUT_OF_LINE void ec_ladder_tuned(const ec_curve *c, rung ends[2], const scalar *k,
                                        const uint32_t *x)
{
    constant difference, root;
    set_constant(&difference, x);
    if (!c->b.is_one)
        set_constant(&root, c->b_fourth_root.value.w);

    rung rungs[2];
    element t;
    store(rungs[SUM].x, load(x));
    store(rungs[SUM].z, (element){{1}});
    gf_sqr_words(rungs[DOUBLE].z, x, 1);
    gf_sqr_words(t.w, x, 2);
    store(rungs[DOUBLE].x, plus(load(t.w), c->b.value.w));

    /* In memory, these leave every register to the arithmetic. */
    const volatile bool koblitz = c->b.is_one;
    volatile int place = scalar_length(k) - 1;
    volatile unsigned last_bit = 1;
    while (--place >= 0) {
        const unsigned bit = scalar_bit(k, place);
        const unsigned doubled = bit ^ last_bit;
        last_bit = bit;
        products made;
        const rung *p = multiply_rungs(&made, rungs, doubled);
        const element inner = koblitz ? plus(load(p->z), p->x) : scale(&root, p->z, p->x);
        store(rungs[DOUBLE].x, square(square(inner)));
        store(rungs[DOUBLE].z, square(load(made.own.w)));

        store(rungs[SUM].z, square(plus(load(made.cross[0].w), made.cross[1].w)));
        multiply(t.w, made.cross[0].w, made.cross[1].w, NULL);
        store(rungs[SUM].x, scale(&difference, rungs[SUM].z, t.w));
    }
    for (unsigned i = 0; i < 2; i++) {
        store(ends[i].x, load(rungs[i ^ last_bit].x));
        store(ends[i].z, load(rungs[i ^ last_bit].z));
    }
}

/* All ones if a is 0, and otherwise 0. */
INLINE uint32_t zero_mask(const uint32_t *a)
{
    const uint32_t bits = any_bits(load(a));
    uint32_t mask = ((bits | -bits) >> 31) - 1;
    OPGAIN_KEEP(mask); /* or the compiler would branch on it */
    return mask;
}

/* r = a if the mask is all ones, and stays if it is 0. */
INLINE void take_if(uint32_t *r, element a, uint32_t mask)
{
    UNROLLED for (int i = 0; i < WORDS; i++) r[i] ^= (r[i] ^ a.w[i]) & mask;
}

INLINE void add(uint32_t *r, const uint32_t *a, const uint32_t *b)
{
    store(r, plus(load(a), b));
}

/* ec_ladder_recover without its branches, and with an inversion of fixed length. */
static void ec_recover_tuned(ec_point *r, const ec_point *p, const rung ends[2])
{
    element both, x, y, t;
    gf_mul_words(both.w, ends[0].z, ends[1].z);
    gf_mul_words(y.w, p->x.w, ends[0].z);
    add(y.w, y.w, ends[0].x);
    gf_mul_words(x.w, p->x.w, ends[1].z);
    add(t.w, x.w, ends[1].x);
    gf_mul_words(y.w, y.w, t.w);
    gf_sqr_words(t.w, p->x.w, 1);
    add(t.w, t.w, p->y.w);
    gf_mul_words(t.w, t.w, both.w);
    add(y.w, y.w, t.w);

    gf_mul_words(t.w, p->x.w, both.w);
    gf_inv_by_powers(t.w, t.w);
    gf_mul_words(y.w, y.w, t.w);
    gf_mul_words(x.w, x.w, ends[0].x);
    gf_mul_words(x.w, x.w, t.w);
    add(t.w, x.w, p->x.w);
    gf_mul_words(y.w, y.w, t.w);
    add(y.w, y.w, p->y.w);

    /* If (k + 1)p is at infinity then kp is -p. If kp is, x is 0 already and y is that of p. */
    const uint32_t is_negative = zero_mask(ends[1].z);
    const uint32_t is_infinite = zero_mask(ends[0].z);
    take_if(x.w, load(p->x.w), is_negative);
    take_if(y.w, plus(load(p->x.w), p->y.w), is_negative);
    take_if(y.w, (element){{0}}, is_infinite);
    store(r->x.w, x);
    store(r->y.w, y);
    r->infinity = is_infinite & 1;
}

void ec_mul(const ec_curve *c, ec_point *r, const scalar *k, const ec_point *p)
{
    if (c->method != EC_LADDER || p->infinity || gf_is_zero(&c->field, &p->x) ||
        scalar_length(k) == 0) {
        ec_mul_generic(c, r, k, p);
        return;
    }
    rung ends[2];
    ec_ladder_tuned(c, ends, k, p->x.w);
    ec_recover_tuned(r, p, ends);
}
