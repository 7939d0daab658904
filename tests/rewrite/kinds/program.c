/* A function for each instruction of kinds.c, and some that must stay as they are. */
#include <opgain.h>
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline))

static uint32_t words[64];
static int16_t halves[64];

APART void products(int16_t *r, const int16_t *z, int count)
{
    for (int i = 0; i < count; i++) {
        const int32_t p = r[i] * z[i];
        r[i] = (int16_t)(((p - (int16_t)((int16_t)p * -3327) * 3329) >> 16) + i);
    }
}

APART uint32_t fields(uint32_t x)
{
    return (x >> 3 & 0x1fff) * (x >> 20 & 0x3f);
}

APART uint32_t looked_up(uint32_t x)
{
    static const uint8_t box[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2};
    return box[x & 15];
}

APART uint32_t shifted_out(uint32_t x, int count)
{
    while (count--) {
        const uint32_t low = x & 1;
        x >>= 1;
        if (low)
            x ^= 0xedb88320;
    }
    return x;
}

APART uint32_t mixed(uint32_t a, uint32_t b, int count)
{
    while (count--) {
        a += b;
        b ^= a;
        b = b << 7 | b >> 25;
    }
    return a * b;
}

APART uint32_t gathered(const uint32_t *p, const uint32_t *end)
{
    uint32_t sum = 1;
    while (p != end)
        sum ^= *p++;
    return sum;
}

APART void scattered(int16_t *p, uint32_t x)
{
    p[-3] = (int16_t)(x ^ x >> 9);
}

APART uint32_t rarely_other(uint32_t x, uint32_t y)
{
    return ((x ^ x << 13) + (x >> 3)) * (y >> 4 & 0x3f);
}

APART uint32_t from_a_device(const volatile uint32_t *p, const uint32_t *end)
{
    uint32_t sum = 1;
    while (p != end)
        sum ^= *p++;
    return sum;
}

APART uint32_t by_hand(uint32_t x)
{
    __asm__("srli %0, %0, 20\n\tandi %0, %0, 0x3f" : "+r"(x));
    return x;
}

int main(void)
{
    uint32_t x = 1, sum = 0;
    for (int i = 0; i < 64; i++)
        halves[i] = (int16_t)((words[i] = x = x * 1664525 + 1013904223) / 77777);
    opgain_begin(0);
    products(halves, halves + 32, (int)(x % 2) + 30);
    for (int i = 3; i < 64; i++) {
        x = words[i];
        scattered(halves + i, x);
        sum += fields(x) + looked_up(x) + shifted_out(x, i) + mixed(x, sum, i);
        sum += gathered(words, words + i) + from_a_device(words, words + i);
        sum += rarely_other(x, sum) + by_hand(x) + (uint32_t)halves[63 - i];
    }
    opgain_end(0);
    printf("%lu\n", (unsigned long)sum);
}
