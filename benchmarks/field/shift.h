/* Shifts of polynomials. Always inlined, so that their cycles count with the caller's activity. */
#ifndef BENCHMARKS_FIELD_SHIFT_H
#define BENCHMARKS_FIELD_SHIFT_H

#include <stdint.h>

#define POLY_INLINE static inline __attribute__((always_inline))

/* r += a * z^shift. a has n words; r needs n + 1 from word shift / 32 on. */
POLY_INLINE void poly_add_shifted(uint32_t *r, const uint32_t *a, int n, int shift)
{
    const int bits = shift & 31;
    r += shift >> 5;
    if (bits == 0) {
        for (int i = 0; i < n; i++)
            r[i] ^= a[i];
        return;
    }
    uint32_t carry = 0;
    for (int i = 0; i < n; i++) {
        const uint32_t word = a[i];
        r[i] ^= word << bits | carry;
        carry = word >> (32 - bits);
    }
    r[n] ^= carry;
}

/* a *= z^bits, for 1 to 31 bits. Returns what leaves the top word. */
POLY_INLINE uint32_t poly_shift_up(uint32_t *a, int n, int bits)
{
    uint32_t carry = 0;
    for (int i = 0; i < n; i++) {
        const uint32_t word = a[i];
        a[i] = word << bits | carry;
        carry = word >> (32 - bits);
    }
    return carry;
}

/* r = a / z^bits without the remainder, for 0 to 31 bits. r may be a. */
POLY_INLINE void poly_shift_down(uint32_t *r, const uint32_t *a, int n, int bits)
{
    uint32_t carry = 0;
    for (int i = n - 1; i >= 0; i--) {
        const uint32_t word = a[i];
        r[i] = word >> bits | carry;
        carry = word << 1 << (31 - bits);
    }
}

#endif
