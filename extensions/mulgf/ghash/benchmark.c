/*
 * GHASH (NIST SP 800-38D), without the set-up for the key. The arguments are a seed, the message's
 * bytes, and whether the caches are "warm" or "cold". As in GCM, zeros fill the last block.
 *
 * An element of GF(2^128) is four big-endian words. The top bit of the first is the coefficient of
 * x^0, so a shift to the right multiplies by x.
 */
#include <opgain.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 16, LONGEST = 64 << 10, LARGEST_CACHE = 256 << 10, SHORTEST_LINE = 16 };

static uint32_t message[LONGEST / 4] __attribute__((aligned(256)));
static uint32_t key[4];

static inline uint32_t big_endian(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

/* A word times x^128 = 1 + x + x^2 + x^7 fills the word four places up and the one after that. */
static inline uint64_t folded(uint32_t word)
{
    const uint64_t wide = (uint64_t)word << 32;
    return wide ^ wide >> 1 ^ wide >> 2 ^ wide >> 7;
}

#ifdef ACCEL_ENGINE

#include "engine/driver.h"

#else

#if defined(ACCEL_MULGF) || defined(ACCEL_MACGF) || defined(ACCEL_ZBC)

static void prepare(void) {}

static inline uint64_t carryless(uint32_t a, uint32_t b)
{
#ifdef ACCEL_ZBC
    return (uint64_t)zbc_clmulh(a, b) << 32 | zbc_clmul(a, b);
#else
    return mulgf(a, b);
#endif
}

static inline uint64_t add_product(uint64_t sum, uint32_t a, uint32_t b)
{
#ifdef ACCEL_MACGF
    return macgf(sum, a, b);
#else
    return sum ^ carryless(a, b);
#endif
}

static inline void multiply_by_key(uint32_t *y)
{
    uint32_t product[8] = {0};
#pragma GCC unroll 7
    for (int column = 0; column < 7; column++) {
        const int first = column < 4 ? 0 : column - 3;
        uint64_t sum = carryless(y[first], key[column - first]);
#pragma GCC unroll 3
        for (int i = first + 1; i <= column - first; i++)
            sum = add_product(sum, y[i], key[column - i]);
        /* The product of two reflected words lies one bit too low. */
        product[column] ^= (uint32_t)(sum >> 31);
        product[column + 1] = (uint32_t)sum << 1;
    }
#pragma GCC unroll 4
    for (int i = 7; i >= 4; i--) {
        product[i - 4] ^= (uint32_t)(folded(product[i]) >> 32);
        product[i - 3] ^= (uint32_t)folded(product[i]);
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        y[i] = product[i];
}

#else

/* Shoup's method: the key's multiples by every nibble, and what four dropped bits fold back to. */
static uint32_t multiples[16][4];
static uint32_t overflow[16];

static inline uint32_t shift_right(uint32_t *z, int bits)
{
    const uint32_t dropped = z[3] & ((1U << bits) - 1);
#pragma GCC unroll 3
    for (int i = 3; i > 0; i--)
        z[i] = z[i] >> bits | z[i - 1] << (32 - bits);
    z[0] >>= bits;
    return dropped;
}

static void prepare(void)
{
    uint32_t power[4];
    memcpy(power, key, sizeof power);
    for (int bit = 8; bit > 0; bit /= 2) {
        for (int nibble = 0; nibble < 16; nibble++)
            for (int i = 0; i < 4; i++)
                multiples[nibble][i] ^= nibble & bit ? power[i] : 0;
        const uint32_t dropped = shift_right(power, 1);
        power[0] ^= (uint32_t)(folded(dropped << 31) >> 32);
    }
    for (uint32_t nibble = 0; nibble < 16; nibble++)
        overflow[nibble] = (uint32_t)(folded(nibble << 28) >> 32);
}

static inline void multiply_by_key(uint32_t *y)
{
    uint32_t z[4] = {0};
    for (int word = 3; word >= 0; word--) {
        const uint32_t nibbles = y[word];
#pragma GCC unroll 8
        for (int shift = 0; shift < 32; shift += 4) {
            const uint32_t dropped = shift_right(z, 4);
            z[0] ^= overflow[dropped];
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++)
                z[i] ^= multiples[nibbles >> shift & 15][i];
        }
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        y[i] = z[i];
}

#endif

static inline void ghash(uint32_t *hash, const uint32_t *words, uint32_t length)
{
    const uint8_t *const end = (const uint8_t *)words + length;
    uint32_t y[4] = {0};
    for (const uint8_t *block = (const uint8_t *)words; block < end; block += BLOCK) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            y[i] ^= big_endian(block + 4 * i);
        multiply_by_key(y);
    }
    memcpy(hash, y, sizeof y);
}

#endif

/* A warm run is the second of the same code, marks included. */
__attribute__((noipa)) static void measure(uint32_t region, uint32_t *hash, uint32_t length)
{
    opgain_begin(region);
    ghash(hash, message, length);
    opgain_end(region);
}

/* check.py draws the same. */
static void draw(uint32_t *words, uint32_t count, uint32_t *state)
{
    for (uint32_t i = 0; i < count; i++) {
        *state = *state * 1664525 + 1013904223;
        words[i] = *state ^ *state >> 16;
    }
}

static void empty_the_data_cache(void)
{
    static volatile uint8_t elsewhere[LARGEST_CACHE];
    for (uint32_t at = 0; at < LARGEST_CACHE; at += SHORTEST_LINE)
        (void)elsewhere[at];
}

int main(int argc, char **argv)
{
    uint32_t state = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    const uint32_t bytes = argc > 2 ? strtoul(argv[2], NULL, 10) : 1024;
    if (bytes == 0 || bytes > LONGEST) {
        fputs("The message must have from 1 byte to 64 KiB.\n", stderr);
        return 1;
    }
    const uint32_t length = (bytes + BLOCK - 1) / BLOCK * BLOCK;
    draw(key, 4, &state);
    draw(message, length / 4, &state);
    memset((uint8_t *)message + bytes, 0, length - bytes);
    prepare();

    uint32_t hash[4];
    if (argc > 3 && strcmp(argv[3], "cold") == 0)
        empty_the_data_cache();
    else
        measure(1, hash, length);
    measure(0, hash, length);

    for (int i = 0; i < 4; i++)
        printf("%08lx", (unsigned long)hash[i]);
    printf("\n");
    return 0;
}
