#include "scalar/order.h"
#include "scalar/words.h"

/* The binary extended Euclidean algorithm. Both rows keep factor * a = remainder mod n. */
void order_inv(const order_ring *ring, scalar *r, const scalar *a)
{
    const int n = ring->words;
    struct {
        scalar remainder, factor;
    } rows[2] = {{*a, {{1}}}, {ring->n, {{0}}}}, *u = &rows[0], *v = &rows[1], *held;
    int used = n; /* words of the longer remainder */
    for (;;) {
        while ((u->remainder.w[0] & 1) == 0) {
            words_halve(u->remainder.w, used, 0);
            const uint32_t carry = u->factor.w[0] & 1 ? words_add(u->factor.w, ring->n.w, n) : 0;
            words_halve(u->factor.w, n, carry);
        }
        while ((u->remainder.w[used - 1] | v->remainder.w[used - 1]) == 0)
            used--;
        const int comparison = words_compare(u->remainder.w, v->remainder.w, used);
        if (comparison == 0) /* at the greatest common divisor, 1 */
            break;
        if (comparison < 0) {
            held = u;
            u = v;
            v = held;
        }
        words_subtract(u->remainder.w, v->remainder.w, used);
        if (words_subtract(u->factor.w, v->factor.w, n))
            words_add(u->factor.w, ring->n.w, n);
    }
    scalar_from_words(r, u->factor.w, n);
}
