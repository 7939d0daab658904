/* Unsigned integers of 576 bits: multipliers of points, and the order of a group. */
#ifndef BENCHMARKS_SCALAR_SCALAR_H
#define BENCHMARKS_SCALAR_SCALAR_H

#include <stdbool.h>
#include <stdint.h>

enum { SCALAR_WORDS = 18, SCALAR_BITS = 32 * SCALAR_WORDS };

/* Least significant word first. Unlike a field element's, every word counts. */
typedef struct {
    uint32_t w[SCALAR_WORDS];
} scalar;

/* Bit i of k, which is 0 beyond the top. */
static inline unsigned scalar_bit(const scalar *k, int i)
{
    return i < SCALAR_BITS ? k->w[i >> 5] >> (i & 31) & 1 : 0;
}

/* r = the integer held in `count` words. */
void scalar_from_words(scalar *r, const uint32_t *words, int count);
/* The length of k in bits; 0 for 0. */
int scalar_length(const scalar *k);
/* Negative, zero or positive, as a is below, equal to or above b. */
int scalar_compare(const scalar *a, const scalar *b);
/* k = k mod n, for n > 0. One subtraction for each bit by which k is longer than n. */
void scalar_reduce(scalar *k, const scalar *n);

/*
 * The width-`window` non-adjacent form of k, lowest digit first: each digit is 0, or odd and below
 * 2^(window - 1) in size. Returns their number; the last is positive. Window 2 is the plain NAF.
 */
int scalar_naf(int8_t digits[SCALAR_BITS + 1], const scalar *k, int window);

#endif
