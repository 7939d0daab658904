/* Cantor's algorithm, on polynomials over the field. */
#include "families/formula.h"
#include "families/genus2.h"

enum { MAX_COEFFICIENTS = 8 }; /* no polynomial below has a degree above 6 */

/* Lowest coefficient first. The last is not 0, so the zero polynomial has none. */
typedef struct {
    gf c[MAX_COEFFICIENTS];
    int length;
} polynomial;

static void set_zeros(const gf_field *f, polynomial *r, int length)
{
    r->length = length;
    for (int i = 0; i < length; i++)
        gf_set(f, &r->c[i], 0);
}

static void set_monomial(const gf_field *f, polynomial *r, int degree)
{
    set_zeros(f, r, degree + 1);
    gf_set(f, &r->c[degree], 1);
}

static void trim(const gf_field *f, polynomial *r)
{
    while (r->length > 0 && IS_ZERO(r->c[r->length - 1]))
        r->length--;
}

static void copy(const gf_field *f, polynomial *r, const polynomial *a)
{
    r->length = a->length;
    for (int i = 0; i < a->length; i++)
        COPY(r->c[i], a->c[i]);
}

/* r += a. */
static void add(const gf_field *f, polynomial *r, const polynomial *a)
{
    for (; r->length < a->length; r->length++)
        gf_set(f, &r->c[r->length], 0);
    for (int i = 0; i < a->length; i++)
        ADD(r->c[i], r->c[i], a->c[i]);
    trim(f, r);
}

static void multiply(const gf_field *f, polynomial *r, const polynomial *a, const polynomial *b)
{
    polynomial product;
    set_zeros(f, &product, a->length && b->length ? a->length + b->length - 1 : 0);
    for (int i = 0; i < a->length; i++)
        for (int j = 0; j < b->length; j++)
            MAC(product.c[i + j], a->c[i], b->c[j], product.c[i + j]);
    copy(f, r, &product);
}

/* r += ab. */
static void add_product(const gf_field *f, polynomial *r, const polynomial *a, const polynomial *b)
{
    polynomial product;
    multiply(f, &product, a, b);
    add(f, r, &product);
}

/* Leaves the remainder in a. The quotient aliases neither operand. */
static void divide(const gf_field *f, polynomial *quotient, polynomial *a, const polynomial *b)
{
    const int degree = b->length - 1;
    gf inverse;
    INV(inverse, b->c[degree]);
    quotient->length = a->length > degree ? a->length - degree : 0;
    for (int shift = quotient->length - 1; shift >= 0; shift--) {
        MUL(quotient->c[shift], a->c[--a->length], inverse);
        for (int i = 0; i < degree; i++)
            MAC(a->c[shift + i], quotient->c[shift], b->c[i], a->c[shift + i]);
    }
    trim(f, a);
}

static void divide_exactly(const gf_field *f, polynomial *a, const polynomial *b)
{
    polynomial quotient;
    divide(f, &quotient, a, b);
    copy(f, a, &quotient);
}

/* A row of Euclid's algorithm on a and b: value = sa + tb. */
typedef struct {
    polynomial value, s, t;
} combination;

/* Returns whichever of the two rows ends as the greatest common divisor, which may not be monic. */
static const combination *gcd(const gf_field *f, combination rows[2], const polynomial *a,
                              const polynomial *b)
{
    combination *older = &rows[0];
    combination *newer = &rows[1];
    copy(f, &older->value, a);
    copy(f, &newer->value, b);
    set_monomial(f, &older->s, 0);
    set_monomial(f, &newer->t, 0);
    older->t.length = newer->s.length = 0;
    while (newer->value.length > 0) {
        polynomial quotient;
        divide(f, &quotient, &older->value, &newer->value);
        add_product(f, &older->s, &quotient, &newer->s);
        add_product(f, &older->t, &quotient, &newer->t);
        combination *const rest = older;
        older = newer;
        newer = rest;
    }
    return older;
}

typedef struct {
    polynomial u, v;
} mumford;

static void unpack(const gf_field *f, mumford *r, const g2_divisor *p)
{
    COPY(r->u.c[0], p->u0);
    COPY(r->u.c[1], p->u1);
    gf_set(f, &r->u.c[p->degree], 1);
    r->u.length = p->degree + 1;
    COPY(r->v.c[0], p->v0);
    COPY(r->v.c[1], p->v1);
    r->v.length = 2;
    trim(f, &r->v);
}

/* Makes u monic on the way. */
static void pack(const g2_curve *c, g2_divisor *r, const mumford *p)
{
    const gf_field *f = &c->field;
    gf *const u[2] = {&r->u0, &r->u1};
    gf *const v[2] = {&r->v0, &r->v1};
    gf inverse;
    g2_set_neutral(c, r);
    r->degree = p->u.length - 1;
    INV(inverse, p->u.c[r->degree]);
    for (int i = 0; i < r->degree && i < 2; i++) {
        MUL(*u[i], p->u.c[i], inverse);
        if (i < p->v.length)
            COPY(*v[i], p->v.c[i]);
    }
}

/* The sum of p and q on y^2 + xy = quintic, with a u of degree up to 4 and a v not yet reduced. */
static void compose(const gf_field *f, mumford *r, const mumford *p, const mumford *q,
                    const polynomial *quintic)
{
    combination first_rows[2], second_rows[2];
    polynomial term;
    set_monomial(f, &term, 1);
    add(f, &term, &p->v);
    add(f, &term, &q->v);
    const combination *common = gcd(f, first_rows, &p->u, &q->u);
    const combination *g = gcd(f, second_rows, &common->value, &term);

    multiply(f, &term, &p->u, &q->v);
    multiply(f, &r->v, &common->s, &term);
    multiply(f, &term, &q->u, &p->v);
    add_product(f, &r->v, &common->t, &term);
    multiply(f, &r->v, &r->v, &g->s);
    copy(f, &term, quintic);
    add_product(f, &term, &p->v, &q->v);
    add_product(f, &r->v, &g->t, &term);
    divide_exactly(f, &r->v, &g->value);

    multiply(f, &r->u, &p->u, &q->u);
    multiply(f, &term, &g->value, &g->value);
    divide_exactly(f, &r->u, &term);
}

void g2_cantor_add(const g2_curve *c, g2_divisor *r, const g2_divisor *p, const g2_divisor *q)
{
    const gf_field *f = &c->field;
    if (p->degree == 0 || q->degree == 0) {
        g2_copy(c, r, p->degree == 0 ? q : p);
        return;
    }
    polynomial quintic, opposite, norm, unused;
    set_monomial(f, &quintic, 5);
    COPY(quintic.c[1], c->f1);
    COPY(quintic.c[0], c->f0);

    mumford first, second, sum;
    unpack(f, &first, p);
    unpack(f, &second, q);
    compose(f, &sum, &first, &second, &quintic);
    divide(f, &unused, &sum.v, &sum.u);
    while (sum.u.length > 3) {
        set_monomial(f, &opposite, 1);
        add(f, &opposite, &sum.v);
        copy(f, &norm, &quintic);
        add_product(f, &norm, &sum.v, &opposite);
        divide_exactly(f, &norm, &sum.u);
        copy(f, &sum.u, &norm);
        copy(f, &sum.v, &opposite);
        divide(f, &unused, &sum.v, &sum.u);
    }
    pack(c, r, &sum);
}
