/*
 * The multiplications of poly.h that stand on a 32 x 32 carry-less word multiply.
 *
 * A build holds one copy, from the source file that supplies that multiply. The file defines
 *
 *     uint64_t word_mul(uint32_t a, uint32_t b);                  a * b
 *     uint64_t word_mac(uint64_t sum, uint32_t a, uint32_t b);    sum + a * b
 *
 * and then includes this one, so that an instruction is inlined where it is used. It may leave
 * word_mac to this file by defining WORD_MAC_FROM_MUL. A driver's file is wrapped in this way.
 */
#ifndef BENCHMARKS_FIELD_WORD_PRODUCTS_H
#define BENCHMARKS_FIELD_WORD_PRODUCTS_H

#include "field/poly.h"
#include "field/shift.h"

#ifdef WORD_MAC_FROM_MUL
POLY_INLINE uint64_t word_mac(uint64_t sum, uint32_t a, uint32_t b)
{
    return sum ^ word_mul(a, b);
}
#endif

POLY_INLINE uint32_t low_word(uint64_t pair)
{
    return (uint32_t)pair;
}

POLY_INLINE uint32_t high_word(uint64_t pair)
{
    return (uint32_t)(pair >> 32);
}

/* Two words by two in three word products. */
static void poly_mul_2x2(uint32_t *r, const uint32_t *a, const uint32_t *b)
{
    const uint64_t p0 = word_mul(a[0], b[0]);
    const uint64_t p2 = word_mul(a[1], b[1]);
    const uint64_t p1 = word_mac(p0 ^ p2, a[0] ^ a[1], b[0] ^ b[1]);
    r[0] = low_word(p0);
    r[1] = high_word(p0) ^ low_word(p1);
    r[2] = high_word(p1) ^ low_word(p2);
    r[3] = high_word(p2);
}

/* Three by three in six, from a_i b_j + a_j b_i = (a_i + a_j)(b_i + b_j) + a_i b_i + a_j b_j. */
static void poly_mul_3x3(uint32_t *r, const uint32_t *a, const uint32_t *b)
{
    const uint64_t p0 = word_mul(a[0], b[0]);
    const uint64_t middle = word_mul(a[1], b[1]);
    const uint64_t p4 = word_mul(a[2], b[2]);
    const uint64_t p1 = word_mac(p0 ^ middle, a[0] ^ a[1], b[0] ^ b[1]);
    const uint64_t p2 = word_mac(p0 ^ middle ^ p4, a[0] ^ a[2], b[0] ^ b[2]);
    const uint64_t p3 = word_mac(middle ^ p4, a[1] ^ a[2], b[1] ^ b[2]);
    r[0] = low_word(p0);
    r[1] = high_word(p0) ^ low_word(p1);
    r[2] = high_word(p1) ^ low_word(p2);
    r[3] = high_word(p2) ^ low_word(p3);
    r[4] = high_word(p3) ^ low_word(p4);
    r[5] = high_word(p4);
}

static void poly_mul_by_halves(uint32_t *r, const uint32_t *a, const uint32_t *b, int n);

/* 18 word products for 6 words, 27 for 8, 39 for 9. */
void poly_mul_karatsuba(uint32_t *r, const uint32_t *a, const uint32_t *b, int n)
{
    if (n > 3) {
        poly_mul_by_halves(r, a, b, n);
    } else if (n == 3) {
        poly_mul_3x3(r, a, b);
    } else if (n == 2) {
        poly_mul_2x2(r, a, b);
    } else {
        const uint64_t product = word_mul(a[0], b[0]);
        r[0] = low_word(product);
        r[1] = high_word(product);
    }
}

/* (a0 + a1 X)(b0 + b1 X) = a0 b0 + ((a0 + a1)(b0 + b1) + a0 b0 + a1 b1) X + a1 b1 X^2. */
static void poly_mul_by_halves(uint32_t *r, const uint32_t *a, const uint32_t *b, int n)
{
    const int low = (n + 1) / 2;
    const int high = n - low;
    uint32_t a_sum[GF_MAX_WORDS / 2];
    uint32_t b_sum[GF_MAX_WORDS / 2];
    uint32_t middle[GF_MAX_WORDS];

    a_sum[low - 1] = a[low - 1]; /* has no partner if n is odd */
    b_sum[low - 1] = b[low - 1];
    for (int i = 0; i < high; i++) {
        a_sum[i] = a[i] ^ a[low + i];
        b_sum[i] = b[i] ^ b[low + i];
    }
    poly_mul_karatsuba(r, a, b, low);
    poly_mul_karatsuba(r + 2 * low, a + low, b + low, high);
    poly_mul_karatsuba(middle, a_sum, b_sum, low);

    for (int i = 0; i < low; i++) {
        const uint32_t inner = r[low + i] ^ r[2 * low + i];
        const uint32_t top = low + i < 2 * high ? r[3 * low + i] : 0;
        r[low + i] = inner ^ r[i] ^ middle[i];
        r[2 * low + i] = inner ^ top ^ middle[low + i];
    }
}

/* Product scanning: n^2 word products, and each word of the result is stored once. */
void poly_mul_schoolbook(uint32_t *r, const uint32_t *a, const uint32_t *b, int n)
{
    uint64_t sum = 0;
    for (int column = 0; column < 2 * n - 1; column++) {
        const int first = column < n ? 0 : column - n + 1;
        for (int i = first; i <= column - first; i++)
            sum = word_mac(sum, a[i], b[column - i]);
        r[column] = low_word(sum);
        sum >>= 32;
    }
    r[2 * n - 1] = low_word(sum);
}

/*
 * Koc and Acar's method, a word of a at a time: 2n^2 + n word products. It treats the modulus as
 * dense. No final subtraction is needed, since nothing carries.
 */
void poly_mul_montgomery(const gf_field *f, gf *r, const gf *a, const gf *b)
{
    const int n = f->words;
    const uint32_t *modulus = f->modulus.w;
    uint32_t t[GF_MAX_WORDS];
    for (int j = 0; j < n; j++)
        t[j] = 0;

    for (int i = 0; i < n; i++) {
        uint64_t sum = word_mac(t[0], a->w[i], b->w[0]);
        const uint32_t quotient = low_word(word_mul(low_word(sum), f->modulus_inverse));
        sum = word_mac(sum, quotient, modulus[0]);
        for (int j = 1; j < n; j++) {
            sum = word_mac(high_word(sum) ^ t[j], a->w[i], b->w[j]);
            sum = word_mac(sum, quotient, modulus[j]);
            t[j - 1] = low_word(sum);
        }
        /* If 32 divides m, the modulus has one word more, which is 1. */
        t[n - 1] = high_word(sum) ^ (f->m % 32 == 0 ? quotient : 0);
    }
    for (int j = 0; j < n; j++)
        r->w[j] = t[j];
}

#endif
