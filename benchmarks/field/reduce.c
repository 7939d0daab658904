#include "field/gf.h"
#include "field/shift.h"

/* c += word * z^(m + place), where z^m is replaced by the modulus's other terms. */
POLY_INLINE void fold(const gf_field *f, int terms, uint32_t *c, uint32_t word, int place)
{
    for (int term = 0; term < terms; term++) {
        const int bit = place + f->exponent[term];
        uint32_t *pair = c + (bit >> 5);
        pair[0] ^= word << (bit & 31);
        pair[1] ^= word >> 1 >> (~bit & 31); /* in two steps, since C has no shift by 32 */
    }
}

/* A word at a time from the top. A term within 32 of m folds bits back into the same word. */
void gf_reduce(const gf_field *f, gf *r, gf_wide *c)
{
    const int m = f->m;
    const int n = f->words;
    const int terms = f->terms;
    const int boundary = m >> 5; /* the word that holds z^m */
    for (int i = 2 * n - 1; i > boundary; i--) {
        for (uint32_t word; (word = c->w[i]) != 0;) {
            c->w[i] = 0;
            fold(f, terms, c->w, word, 32 * i - m);
        }
    }
    for (uint32_t excess; (excess = c->w[boundary] >> (m & 31)) != 0;) {
        c->w[boundary] ^= excess << (m & 31);
        fold(f, terms, c->w, excess, 0);
    }
    for (int i = 0; i < n; i++)
        r->w[i] = c->w[i];
}
