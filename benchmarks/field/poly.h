/* The layer under gf.h: binary polynomials of n words, whose products have 2n and alias nothing. */
#ifndef BENCHMARKS_FIELD_POLY_H
#define BENCHMARKS_FIELD_POLY_H

#include "field/gf.h"

/* These three stand on the word multiply; see word_products.h. */
void poly_mul_karatsuba(uint32_t *r, const uint32_t *a, const uint32_t *b, int n);
void poly_mul_schoolbook(uint32_t *r, const uint32_t *a, const uint32_t *b, int n);
/* r = a * b / R in the field, reduced. r may alias a or b. */
void poly_mul_montgomery(const gf_field *f, gf *r, const gf *a, const gf *b);

/* `window` is 2 to 5. */
void poly_mul_comb(uint32_t *r, const uint32_t *a, const uint32_t *b, int n, int window);

/* r = a^2: a's bits with a zero between each two. */
void poly_sqr(uint32_t *r, const uint32_t *a, int n);

#endif
