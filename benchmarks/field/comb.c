#include "field/poly.h"
#include "field/shift.h"

enum { WIDEST_WINDOW = 5 };

/*
 * Lopez and Dahab's left-to-right comb. It needs no word multiply: the same `window` bits of every
 * word of a pick multiples of b from a table, and the sum then moves up by one window.
 */
void poly_mul_comb(uint32_t *r, const uint32_t *a, const uint32_t *b, int n, int window)
{
    const unsigned entries = 1U << window;
    uint32_t multiple[1 << WIDEST_WINDOW][GF_MAX_WORDS + 1];
    for (int j = 0; j <= n; j++) {
        multiple[0][j] = 0;
        multiple[1][j] = j < n ? b[j] : 0;
    }
    for (unsigned even = 2; even < entries; even += 2) {
        uint32_t carry = 0;
        for (int j = 0; j <= n; j++) {
            const uint32_t half = multiple[even / 2][j];
            const uint32_t word = half << 1 | carry;
            carry = half >> 31;
            multiple[even][j] = word;
            multiple[even + 1][j] = word ^ multiple[1][j];
        }
    }

    for (int j = 0; j < 2 * n; j++)
        r[j] = 0;
    int place = 0;
    while (place + window < 32)
        place += window;
    for (; place >= 0; place -= window) {
        for (int i = 0; i < n; i++) {
            const uint32_t *row = multiple[a[i] >> place & (entries - 1)];
            for (int j = 0; j <= n; j++)
                r[i + j] ^= row[j];
        }
        if (place > 0)
            poly_shift_up(r, 2 * n, window);
    }
}
