/* Arithmetic modulo an odd prime n, the order of a group. A result may alias any operand. */
#ifndef BENCHMARKS_SCALAR_ORDER_H
#define BENCHMARKS_SCALAR_ORDER_H

#include "scalar/scalar.h"

typedef struct {
    scalar n;
    int bits, words;
    /* For Montgomery's multiplication with the radix R = 2^(32 words). */
    uint32_t negated_inverse; /* -1 / n mod 2^32 */
    scalar radix_squared;     /* mod n */
} order_ring;

void order_init(order_ring *ring, const scalar *n);

/* Operands must be below n. */
void order_add(const order_ring *ring, scalar *r, const scalar *a, const scalar *b);
void order_mul(const order_ring *ring, scalar *r, const scalar *a, const scalar *b);
/* r = 1 / a, for a != 0. It has a source file to itself, which tuned code replaces. */
void order_inv(const order_ring *ring, scalar *r, const scalar *a);

/* Whether 0 < a < n. */
bool order_is_unit(const order_ring *ring, const scalar *a);
/* r = the leading bits of a big-endian digest, as many as n has, mod n. */
void order_from_digest(const order_ring *ring, scalar *r, const uint8_t *digest, int bytes);

#endif
