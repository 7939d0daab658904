/* Carry-less products as libraries write them, and functions that only look like one. */
#include "products.h"

word calls;

uint64_t shift_and_xor(word a, word b)
{
    uint64_t product = 0;
    for (int bit = 0; bit < 32; bit++)
        if (b >> bit & 1)
            product ^= (uint64_t)a << bit;
    return product;
}

void windowed(word *high, word *low, const word a, const word b)
{
    word multiples[16] = {0};
    for (int n = 1; n < 16; n++)
        multiples[n] = n & 1 ? multiples[n - 1] ^ (a & 0x1fffffff) : multiples[n / 2] << 1;
    word l = multiples[b & 15];
    word h = 0;
    for (int at = 4; at < 32; at += 4) {
        l ^= multiples[b >> at & 15] << at;
        h ^= multiples[b >> at & 15] >> (32 - at);
    }
    for (int at = 29; at < 32; at++) {
        if (a >> at & 1) {
            l ^= b << at;
            h ^= b >> (32 - at);
        }
    }
    *high = h;
    *low = l;
}

/* With both pointers the same, it gives neither half. */
void built_in_place(word *high, word *low, word a, word b)
{
    *high = 0;
    *low = a & -(b & 1);
    for (int bit = 1; bit < 32; bit++) {
        const word part = a & -(b >> bit & 1);
        *low ^= part << bit;
        *high ^= part >> (32 - bit);
    }
}

static word halves(uint16_t a, uint16_t b)
{
    word product = 0;
    for (int bit = 15; bit >= 0; bit--)
        product = product << 1 ^ a * (b >> bit & 1);
    return product;
}

uint64_t karatsuba(word a, word b)
{
    const word low = halves(a, b);
    const word high = halves(a >> 16, b >> 16);
    const word middle = halves(a ^ a >> 16, b ^ b >> 16) ^ low ^ high;
    return ((uint64_t)high << 32 | low) ^ (uint64_t)middle << 16;
}

uint64_t until_zero(word a, word b)
{
    uint64_t product = 0;
    for (uint64_t part = a; b; b >>= 1, part <<= 1)
        if (b & 1)
            product ^= part;
    return product;
}

/* Integer products of every nth bit. */
#define SPREAD_PRODUCT(n, comb)                                                                    \
    uint64_t product = 0;                                                                          \
    for (int column = 0; column < (n); column++) {                                                 \
        uint64_t sum = 0;                                                                          \
        for (int i = 0; i < (n); i++)                                                              \
            sum ^= (a & (comb) << i) * (b & (comb) << (column + (n) - i) % (n));                   \
        product |= sum & (comb) << column;                                                         \
    }

pair with_holes(word a, word b)
{
    SPREAD_PRODUCT(4, 0x1111111111111111U)
    return (pair){product, product >> 32};
}

void accumulating(word sum[2], const word *a, word b)
{
    uint64_t product = 0;
    for (int bit = 0; bit < 32; bit++)
        product ^= (uint64_t)(*a & -(b >> bit & 1)) << bit;
    sum[0] ^= product;
    sum[1] ^= product >> 32;
}

void double_words(uint64_t *product, uint64_t a, uint64_t b)
{
    uint64_t low = 0;
    uint64_t high = 0;
    for (int bit = 0; bit < 64; bit++, b <<= 1) {
        high = high << 1 | low >> 63;
        low = low << 1 ^ (a & -(b >> 63));
    }
    product[0] = low;
    product[1] = high;
}

#define PLAIN_PRODUCT                                                                              \
    uint64_t product = 0;                                                                          \
    for (int bit = 0; bit < 32; bit++)                                                             \
        product ^= (uint64_t)(a & -(b >> bit & 1)) << bit;

uint64_t wrong_for_one_pair(word a, word b)
{
    PLAIN_PRODUCT
    return product ^ (a * 0x2545f491 + b * b == 0x1badb002);
}

uint64_t wrong_for_one_product(word a, word b)
{
    PLAIN_PRODUCT
    return product + ((product ^ 0x0123456789abcdef) < 3);
}

/* Eight bits that meet in a column carry into the next that counts. */
uint64_t wrong_when_a_column_overflows(word a, word b)
{
    SPREAD_PRODUCT(3, 0x9249249249249249U)
    return product;
}

uint64_t gives_up_late(word a, word b)
{
    uint64_t product = 0;
    for (int bit = 0, ones = 0; bit < 32 && ones < 31; bit++) {
        ones += (b ^ 0x6b43a9b5) >> bit & 1;
        product ^= (uint64_t)(a & -(b >> bit & 1)) << bit;
    }
    return product;
}

uint64_t counted(word a, word b)
{
    PLAIN_PRODUCT
    calls++;
    return product;
}

uint64_t through_a_volatile(word a, word b)
{
    uint64_t product = 0;
    for (int bit = 0; bit < 32; bit++) {
        const volatile word mask = -(b >> bit & 1);
        product ^= (uint64_t)(a & mask) << bit;
    }
    return product;
}

uint64_t with_a_barrier(word a, word b)
{
    uint64_t product = 0;
    for (int bit = 0; bit < 32; bit++) {
        word mask = -(b >> bit & 1);
        __asm__("" : "+r"(mask));
        product ^= (uint64_t)(a & mask) << bit;
    }
    return product;
}

__attribute__((weak)) uint64_t overridable(word a, word b)
{
    PLAIN_PRODUCT
    return product;
}

void takes_null(word *high, word *low, word a, word b)
{
    PLAIN_PRODUCT
    *low = product;
    if (high)
        *high = product >> 32;
}
