#include "field/gf.h"
#include "field/shift.h"

/*
 * With c = high * z^m + low, and z^m equal to the modulus's other terms, c = low + high * those
 * terms. Two such rounds are enough if their degree is at most m / 2; otherwise more follow.
 */
void gf_reduce(const gf_field *f, gf *r, gf_wide *c)
{
    const int n = f->words;
    const int boundary = f->m >> 5; /* the word that holds z^m */
    const int low_bits = f->m & 31;
    uint32_t *above = c->w + boundary;
    uint32_t high[GF_MAX_WORDS + 1];

    for (int length = 2 * n - boundary;;) {
        poly_shift_down(high, above, length, low_bits);
        above[0] &= (1U << low_bits) - 1;
        for (int i = 1; i < length; i++)
            above[i] = 0;
        while (length > 0 && high[length - 1] == 0)
            length--;
        if (length == 0)
            break;

        for (int term = 0; term < f->terms; term++)
            poly_add_shifted(c->w, high, length, f->exponent[term]);

        const int degree = 32 * length - 1 - __builtin_clz(high[length - 1]) + f->exponent[0];
        if (degree < f->m)
            break;
        length = (degree >> 5) + 1 - boundary;
    }
    for (int i = 0; i < n; i++)
        r->w[i] = c->w[i];
}
