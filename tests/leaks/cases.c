/* The second argument names the work of the region. A comment "leaks: KIND" marks each leak. */
#include <opgain.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa))
#define WORDS 300 /* enough for the loops to become host code */

static uint32_t key[WORDS], copy[WORDS];
static volatile uint32_t table[64], sink;
static volatile uint8_t bytes[4] __attribute__((aligned(4)));

APART static void step(uint32_t i)
{
    for (uint32_t left = 3; left > 0; left--)
        sink = table[(i + left) % 64];
}

APART static uint32_t clean(const uint32_t *k)
{
    uint32_t sum = 0;
    for (int i = 0; i < WORDS; i++) {
        step(i);
        sum = (sum << 3 | sum >> 29) + (k[i] ^ table[i % 64]) * k[i];
    }
    return sum;
}

APART static uint32_t several(const uint32_t *k)
{
    uint32_t sum = 0;
    for (int i = 0; i < WORDS; i++) {
        if (k[i] & 1) /* leaks: branch */
            step(i);
        sum += table[k[i] >> 26]; /* leaks: address */
        uint32_t left = (k[i] >> 8 & 3) + 1;
        OPGAIN_KEEP(left);
        do
            step(i + 1);
        while (--left != 0); /* leaks: branch */
        step(i + 2);
    }
    return sum + bytes[k[7] >> 30]; /* leaks: address */
}

APART static uint32_t late(const uint32_t *k)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < 200000; i++) {
        uint32_t mask = (i ^ 199000) - 1;
        OPGAIN_KEEP(mask);
        sum += table[k[0] >> 26 & (int32_t)mask >> 31]; /* leaks: address */
    }
    return sum;
}

APART static uint32_t one(uint32_t x)
{
    return x + 1;
}

APART static uint32_t other(uint32_t x)
{
    return x + 2;
}

APART static uint32_t indirect(const uint32_t *k)
{
    uint32_t mask = (int32_t)k[0] >> 31;
    OPGAIN_KEEP(mask);
    const uintptr_t target = ((uintptr_t)one & mask) | ((uintptr_t)other & ~mask);
    return ((uint32_t (*)(uint32_t))target)(1) + 1; /* leaks: branch */
}

APART static uint32_t compares(const uint32_t *k)
{
    const uint8_t guess[4] = {0}, secret[4] = {k[0] >> 31, k[1] >> 31, k[2] >> 31, 1};
    size_t size = 4;
    OPGAIN_KEEP(size);
    return memcmp(guess, secret, size) != 0; /* calls: memcmp */
}

APART static uint32_t dividend(const uint32_t *k)
{
    uint32_t sum = 0, divisor = 3329;
    OPGAIN_KEEP(divisor);
    for (int i = 0; i < WORDS; i++)
        sum += (k[i] >> 12) / divisor; /* calls: division */
    return sum;
}

APART static uint32_t copies(const uint32_t *k)
{
    memcpy(copy, k, sizeof copy);
    return 0;
}

APART static uint32_t unused(const uint32_t *k)
{
    (void)k;
    step(1);
    return 0;
}

#ifdef __riscv
APART static uint32_t zero(const uint32_t *k)
{
    uint32_t quotient;
    __asm__("divu %0, %1, %2" : "=r"(quotient) : "r"(7), "r"(k[0] >> 31)); /* leaks: latency */
    return quotient;
}
#else
#define GUARDED(name, before, it)                                                                  \
    APART static uint32_t name(const uint32_t *k)                                                  \
    {                                                                                              \
        uint32_t x = 5, y;                                                                         \
        __asm__ volatile(".syntax unified; ldr %1, [%2]; .rept 8; eor %0, %0, #1; .endr;"          \
                         "cmp %1, #0; .rept 4; eor %0, %0, #1; .endr;" before it                   \
                         "; .rept 8; eor %1, %1, #1; .endr"                                        \
                         : "+&r"(x), "=&r"(y)                                                      \
                         : "r"(k), "r"(table)                                                      \
                         : "cc", "memory");                                                        \
        return x;                                                                                  \
    }
GUARDED(selects, "ite lt;", "movlt %0, #1; movge %0, #2")
GUARDED(skips_load, "it lt;", "ldrlt %0, [%3]")
#ifdef __thumb2__
GUARDED(skips_slow, "it lt;", "udivlt %0, %0, %0")
/* A load waits for an address that the instruction before it has written. */
GUARDED(delays, "it lt;", "movlt %3, %3; ldr %1, [%3]")
#else
GUARDED(skips_slow, "", "mullt %0, %1, %1")
#endif
#endif

#define CASE(name) {#name, name}
static const struct {
    const char *name;
    uint32_t (*run)(const uint32_t *);
} CASES[] = {
    CASE(clean),    CASE(several),  CASE(late),   CASE(indirect),
    CASE(compares), CASE(dividend), CASE(copies), CASE(unused),
#ifdef __riscv
    CASE(zero),
#else
    CASE(selects),  CASE(skips_load), CASE(skips_slow),
#endif
#ifdef __thumb2__
    CASE(delays),
#endif
};

int main(int argc, char **argv)
{
    uint32_t seed = strtoul(argv[1], NULL, 10), state = seed;
    for (int i = 0; i < WORDS; i++) {
        state = state * 747796405 + 2891336453;
        key[i] = (state ^ state >> 15) * 277803737;
    }
    if (argc > 3 && seed > 100)
        return 7;
    size_t chosen = 0;
    while (strcmp(CASES[chosen].name, argv[2]) != 0)
        chosen++;
    uint32_t (*run)(const uint32_t *) = CASES[chosen].run;
    OPGAIN_KEEP(run);
    OPGAIN_KEEP(seed);
    opgain_begin(0);
    sink = run(key);
    opgain_end(0);
    OPGAIN_KEEP(seed); /* so the region saves and restores it */
    return 0;
}
