/* Holds each way to form an address against plain C. The status is the line of a difference. */
#include <opgain.h>

#define CHECK(holds)                                                                               \
    if (!(holds))                                                                                  \
    return __LINE__

static union {
    uint32_t words[64];
    uint16_t halves[128];
    uint8_t bytes[256];
    uint64_t pairs[32];
} data;

static int loads(uint32_t x, int32_t i)
{
    const uint32_t *word = data.words + 32;
    data.words[32 + i] = x; /* which the compiler must not put off */
    CHECK(ldindex(7, word, i) == x + 7);
    CHECK(ldchase(x % 16, data.halves) == (x + data.halves[x % 16]) % 16);
    CHECK(ldoffset(3, word, -8) == word[-8] >> 3 && ldoffset(0, word, 7) == word[7]);
    CHECK(ldslow(x, word) == x * word[2]);
    CHECK(ldahead(&word, 28) == ~data.words[39] && word == data.words + 39);
    CHECK(ldstride(&word, i) == data.words[39] + 1 && word == data.words + 39 + i);
    const uint8_t *byte = data.bytes + 100;
    CHECK(ldtied(x, 9, &byte, i) == (x ^ 9) + data.bytes[100 + i] && byte == data.bytes + 100 + i);
    const uint64_t *pair = data.pairs + 16;
    CHECK(ldback(&pair) == data.pairs[16] * 3 && pair == data.pairs + 15);
    return 0;
}

static int stores(uint32_t x, int32_t i)
{
    uint32_t *word = data.words + 32;
    word[i] = 0;
    stindex(x, word, i);
    CHECK(word[i] == ~x);
    stslow(x, word, 4 * i);
    CHECK(word[i] == x * x);
    CHECK(stpush(x, &word) == x >> 1 && word == data.words + 31 && *word == x + 5);
    uint16_t *half = data.halves + 20;
    ststep(x, &half, -8);
    CHECK(data.halves[20] == (uint16_t)(x >> 8) && half == data.halves + 12);
    return 0;
}

int main(void)
{
    uint32_t x = 1;
    int line = 0;
    opgain_begin(0);
    for (int round = 0; round < 400 && line == 0; round++) {
        x = x * 1664525 + 1013904223;
        const int32_t i = (int32_t)(x >> 16 & 31) - 16;
        line = loads(x, i);
        line = line ? line : stores(x, i);
    }
    opgain_end(0);
    return line;
}
