/* Every function here that is not inlined starts with sha for the profile's sake. */
#include "hash/sha.h"

#define SHA_INLINE static inline __attribute__((always_inline))

enum { BLOCK_BYTES = 64, LENGTH_BYTES = 8, MAX_STATE_WORDS = 8 };

SHA_INLINE uint32_t rotate_right(uint32_t word, int bits)
{
    return word >> bits | word << (32 - bits);
}

SHA_INLINE uint32_t choose(uint32_t selector, uint32_t ones, uint32_t zeros)
{
    return zeros ^ (selector & (ones ^ zeros));
}

SHA_INLINE uint32_t majority(uint32_t a, uint32_t b, uint32_t c)
{
    return (a & b) | (c & (a | b));
}

SHA_INLINE void load_block(uint32_t *w, const uint8_t *block)
{
    for (int t = 0; t < 16; t++, block += 4)
        w[t] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 | (uint32_t)block[2] << 8 |
               block[3];
}

static void sha1_block(uint32_t *state, const uint8_t *block)
{
    uint32_t w[80];
    load_block(w, block);
    for (int t = 16; t < 80; t++)
        w[t] = rotate_right(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 31);

    uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
    for (int t = 0; t < 80; t++) {
        uint32_t next = rotate_right(a, 27) + e + w[t];
        if (t < 20)
            next += choose(b, c, d) + 0x5a827999;
        else if (t < 40)
            next += (b ^ c ^ d) + 0x6ed9eba1;
        else if (t < 60)
            next += majority(b, c, d) + 0x8f1bbcdc;
        else
            next += (b ^ c ^ d) + 0xca62c1d6;
        e = d, d = c, c = rotate_right(b, 2), b = a, a = next;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e;
}

/* The fractions of the cube roots of the first 64 primes. */
static const uint32_t sha256_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

static void sha256_block(uint32_t *state, const uint8_t *block)
{
    uint32_t w[64];
    load_block(w, block);
    for (int t = 16; t < 64; t++) {
        const uint32_t far = w[t - 15];
        const uint32_t near = w[t - 2];
        w[t] = w[t - 16] + (rotate_right(far, 7) ^ rotate_right(far, 18) ^ far >> 3) + w[t - 7] +
               (rotate_right(near, 17) ^ rotate_right(near, 19) ^ near >> 10);
    }

    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int t = 0; t < 64; t++) {
        const uint32_t first = h +
                               (rotate_right(e, 6) ^ rotate_right(e, 11) ^ rotate_right(e, 25)) +
                               choose(e, f, g) + sha256_constants[t] + w[t];
        const uint32_t second =
            (rotate_right(a, 2) ^ rotate_right(a, 13) ^ rotate_right(a, 22)) + majority(a, b, c);
        h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

static const struct {
    void (*absorb)(uint32_t *state, const uint8_t *block);
    int words;
    uint32_t initial[MAX_STATE_WORDS];
} kinds[] = {
    [SHA_1] = {sha1_block, 5, {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0}},
    [SHA_256] = {sha256_block,
                 8,
                 {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c,
                  0x1f83d9ab, 0x5be0cd19}},
};

int sha_digest(sha_kind kind, uint8_t digest[SHA_MAX_BYTES], const uint8_t *message, uint32_t bytes)
{
    uint32_t state[MAX_STATE_WORDS];
    for (int i = 0; i < MAX_STATE_WORDS; i++)
        state[i] = kinds[kind].initial[i];
    uint32_t left = bytes;
    for (; left >= BLOCK_BYTES; left -= BLOCK_BYTES, message += BLOCK_BYTES)
        kinds[kind].absorb(state, message);

    /* The rest, a one bit, zeros, and the length in bits. */
    uint8_t tail[2 * BLOCK_BYTES];
    const uint32_t end = left < BLOCK_BYTES - LENGTH_BYTES ? BLOCK_BYTES : 2 * BLOCK_BYTES;
    for (uint32_t i = 0; i < end; i++)
        tail[i] = i < left ? message[i] : 0;
    tail[left] = 0x80;
    uint64_t bits = (uint64_t)bytes * 8;
    for (uint32_t i = end - 1; bits; i--, bits >>= 8)
        tail[i] = (uint8_t)bits;
    for (uint32_t start = 0; start < end; start += BLOCK_BYTES)
        kinds[kind].absorb(state, tail + start);

    const int length = 4 * kinds[kind].words;
    for (int i = 0; i < length; i++)
        digest[i] = (uint8_t)(state[i / 4] >> (24 - 8 * (i % 4)));
    return length;
}
