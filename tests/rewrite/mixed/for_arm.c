/* Each function has a piece that an instruction fits, beside something that only ARM code has. */
#include <opgain.h>
#include <stdio.h>

#define APART __attribute__((noinline))
#define SCRAMBLE(x) ((x) ^= (x) << 13, (x) ^= (x) >> 17, (x) ^= (x) << 5)

typedef struct {
    uint32_t words[4];
} Four;

APART uint32_t flags_inside(uint32_t a, uint32_t b)
{
    return a < b ? b - a : a - b;
}

APART uint32_t conditions_beside(uint32_t a, uint32_t b, uint32_t c)
{
    SCRAMBLE(a);
    return (int32_t)a > (int32_t)b ? c + 77 : c ^ b;
}

APART uint64_t carry_across(uint64_t sum, uint32_t a, uint32_t b)
{
    SCRAMBLE(a);
    SCRAMBLE(b);
    return sum + ((uint64_t)a << 32 | b);
}

APART uint64_t products(uint32_t a, uint32_t b, uint32_t c)
{
    SCRAMBLE(a);
    return (uint64_t)(a * b) * (a * a + c);
}

APART uint32_t from_a_pool(uint32_t x)
{
    static const uint8_t BOX[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2};
    return (BOX[x >> 4 & 15] << 4 | BOX[x & 15]) + (x ^ 0x12345678);
}

APART uint32_t lists(Four *to, const Four *from, uint32_t x)
{
    *to = *from;
    SCRAMBLE(x);
    return x;
}

APART uint32_t moving(const uint32_t *words, int count, uint32_t x)
{
    while (count-- != 0) {
        x += *words++;
        SCRAMBLE(x);
    }
    return x;
}

APART uint32_t cases(uint32_t which, uint32_t x, uint32_t y)
{
    switch (which % 8) {
    case 0:
        return SCRAMBLE(x);
    case 1:
        return x * y;
    case 2:
        return SCRAMBLE(y) + x;
    case 3:
        return x - y;
    case 4:
        return x | y;
    default:
        return y >> 3;
    }
}

APART void skipped(uint32_t *to, uint32_t x)
{
    if (to != NULL)
        to[0] = SCRAMBLE(x), to[1] = x + 1, to[2] = x + 2, to[3] = x + 3, to[4] = x + 4;
}

int main(void)
{
    Four a = {{1, 2, 3, 4}};
    Four b;
    uint64_t sum = 0;
    uint32_t x = 1;
    opgain_begin(0);
    for (uint32_t round = 0; round < 200; round++) {
        x = x * 1664525 + 1013904223;
        sum = carry_across(sum, flags_inside(x, sum), conditions_beside(x, sum, round));
        sum += products(x, sum, from_a_pool(x >> 9)) + lists(&b, &a, x);
        sum += moving(b.words, 4, cases(round, x, sum));
        uint32_t five[5] = {0};
        skipped(round % 3 != 0 ? five : NULL, x);
        a.words[round % 4] = five[round % 5];
    }
    opgain_end(0);
    printf("%lx %lx\n", (unsigned long)(sum >> 32), (unsigned long)sum);
    return 0;
}
