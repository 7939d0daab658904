/* Every function here that is not inlined starts with order_ for the profile's sake. */
#include "scalar/order.h"
#include "scalar/words.h"

/* Brings r below n, given that it is below 2n with `carry` as its top word. */
WORDS_INLINE void subtract_once(const order_ring *ring, uint32_t *r, uint32_t carry)
{
    if (carry || words_compare(r, ring->n.w, ring->words) >= 0)
        words_subtract(r, ring->n.w, ring->words);
}

void order_add(const order_ring *ring, scalar *r, const scalar *a, const scalar *b)
{
    scalar sum;
    scalar_from_words(&sum, a->w, ring->words);
    subtract_once(ring, sum.w, words_add(sum.w, b->w, ring->words));
    scalar_from_words(r, sum.w, ring->words);
}

/* r = a * b / R mod n. */
static void order_mul_montgomery(const order_ring *ring, scalar *r, const scalar *a,
                                 const scalar *b)
{
    const int n = ring->words;
    uint32_t t[SCALAR_WORDS + 1];
    for (int j = 0; j <= n; j++)
        t[j] = 0;
    for (int i = 0; i < n; i++) {
        uint64_t sum = (uint64_t)a->w[i] * b->w[0] + t[0];
        const uint32_t quotient = (uint32_t)sum * ring->negated_inverse;
        uint64_t cleared = (uint64_t)quotient * ring->n.w[0] + (uint32_t)sum;
        for (int j = 1; j < n; j++) {
            sum = (uint64_t)a->w[i] * b->w[j] + t[j] + (sum >> 32);
            cleared = (uint64_t)quotient * ring->n.w[j] + (uint32_t)sum + (cleared >> 32);
            t[j - 1] = (uint32_t)cleared;
        }
        const uint64_t top = t[n] + (sum >> 32) + (cleared >> 32);
        t[n - 1] = (uint32_t)top;
        t[n] = (uint32_t)(top >> 32);
    }
    subtract_once(ring, t, t[n]);
    scalar_from_words(r, t, n);
}

void order_mul(const order_ring *ring, scalar *r, const scalar *a, const scalar *b)
{
    order_mul_montgomery(ring, r, a, b);
    order_mul_montgomery(ring, r, r, &ring->radix_squared);
}

void order_init(order_ring *ring, const scalar *n)
{
    *ring = (order_ring){.n = *n, .bits = scalar_length(n), .radix_squared = {{1}}};
    ring->words = (ring->bits + 31) / 32;

    /* An odd number is its own inverse mod 8, and each of Newton's steps doubles the bits. */
    uint32_t inverse = n->w[0];
    for (int step = 0; step < 4; step++)
        inverse *= 2 - n->w[0] * inverse;
    ring->negated_inverse = -inverse;

    /* From R * 2^words, five squarings that each divide by R lead to R * 2^(32 words). */
    uint32_t *power = ring->radix_squared.w;
    for (int i = 0; i < 33 * ring->words; i++)
        subtract_once(ring, power, words_add(power, power, ring->words));
    for (int step = 0; step < 5; step++)
        order_mul_montgomery(ring, &ring->radix_squared, &ring->radix_squared,
                             &ring->radix_squared);
}

bool order_is_unit(const order_ring *ring, const scalar *a)
{
    return scalar_length(a) > 0 && scalar_compare(a, &ring->n) < 0;
}

void order_from_digest(const order_ring *ring, scalar *r, const uint8_t *digest, int bytes)
{
    const int needed = (ring->bits + 7) / 8;
    const int taken = bytes < needed ? bytes : needed;
    for (int i = 0; i < SCALAR_WORDS; i++)
        r->w[i] = 0;
    for (int i = 0; i < taken; i++)
        r->w[i / 4] |= (uint32_t)digest[taken - 1 - i] << 8 * (i % 4);
    for (int bits = 8 * taken; bits > ring->bits; bits--)
        words_halve(r->w, ring->words, 0);
    subtract_once(ring, r->w, 0);
}
