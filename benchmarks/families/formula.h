/* Field operations in a form short enough to write formulas with. The field `f` must be in scope.
 */
#ifndef BENCHMARKS_FAMILIES_FORMULA_H
#define BENCHMARKS_FAMILIES_FORMULA_H

#include "field/gf.h"

/* r = ab + c. Here too a result may alias any operand. */
static inline void gf_mul_add(const gf_field *f, gf *r, const gf *a, const gf *b, const gf *c)
{
    gf product;
    gf_mul(f, &product, a, b);
    gf_add(f, r, &product, c);
}

/* r = ab + cd. */
static inline void gf_mul_dot(const gf_field *f, gf *r, const gf *a, const gf *b, const gf *c,
                              const gf *d)
{
    gf product;
    gf_mul(f, &product, c, d);
    gf_mul_add(f, r, a, b, &product);
}

#define ADD(r, a, b) gf_add(f, &(r), &(a), &(b))
#define MUL(r, a, b) gf_mul(f, &(r), &(a), &(b))
#define MAC(r, a, b, c) gf_mul_add(f, &(r), &(a), &(b), &(c))
#define DOT(r, a, b, c, d) gf_mul_dot(f, &(r), &(a), &(b), &(c), &(d))
/* r = ab and s = ac, where r is neither a nor c. Tuned code tabulates a's multiples once. */
#define MUL_BOTH(r, s, a, b, c) (MUL(r, a, b), MUL(s, a, c))
#define SQR(r, a) gf_sqr(f, &(r), &(a))
#define INV(r, a) gf_inv(f, &(r), &(a))
#define COPY(r, a) gf_copy(f, &(r), &(a))
#define IS_ZERO(a) gf_is_zero(f, &(a))

#endif
