/* Integers of n words. Always inlined, so that their cycles count with the caller's activity. */
#ifndef BENCHMARKS_SCALAR_WORDS_H
#define BENCHMARKS_SCALAR_WORDS_H

#include <stdint.h>

#define WORDS_INLINE static inline __attribute__((always_inline))

/* r += a. Returns the carry. */
WORDS_INLINE uint32_t words_add(uint32_t *r, const uint32_t *a, int n)
{
    uint64_t sum = 0;
    for (int i = 0; i < n; i++) {
        sum = (sum >> 32) + r[i] + a[i];
        r[i] = (uint32_t)sum;
    }
    return (uint32_t)(sum >> 32);
}

/* r -= a. Returns the borrow. */
WORDS_INLINE uint32_t words_subtract(uint32_t *r, const uint32_t *a, int n)
{
    uint32_t borrow = 0;
    for (int i = 0; i < n; i++) {
        const uint64_t difference = (uint64_t)r[i] - a[i] - borrow;
        r[i] = (uint32_t)difference;
        borrow = (uint32_t)(difference >> 63);
    }
    return borrow;
}

WORDS_INLINE int words_compare(const uint32_t *a, const uint32_t *b, int n)
{
    for (int i = n - 1; i >= 0; i--)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

/* Halves r, with `top` as the bit that comes in. */
WORDS_INLINE void words_halve(uint32_t *r, int n, uint32_t top)
{
    for (int i = n - 1; i >= 0; i--) {
        const uint32_t word = r[i];
        r[i] = word >> 1 | top << 31;
        top = word;
    }
}

#endif
