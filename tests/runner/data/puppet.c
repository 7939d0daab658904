/* Does what its first argument says, with the number in its second. */
#include <opgain.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) static uint32_t stir(uint32_t word)
{
    return word * 2654435761U + 1;
}

static uint32_t stirred(uint32_t word, uint32_t rounds)
{
    opgain_begin(0);
    for (uint32_t round = 0; round < rounds; round++) {
        word = stir(word);
        OPGAIN_KEEP(word);
    }
    opgain_end(0);
    return word;
}

static uint32_t product(uint32_t word)
{
    opgain_begin(0);
    OPGAIN_KEEP(word);
#ifdef ACCEL_MULGF
    word = (uint32_t)mulgf(word, 3);
#elif defined(ACCEL_WRONG)
    word = (uint32_t)mulgf(word, 5);
#elif defined(OPGAIN_HAS_TREACHEROUS)
    word = betray(word);
#else
    word ^= word << 1;
#endif
    OPGAIN_KEEP(word);
    opgain_end(0);
    return word;
}

int main(int argc, char **argv)
{
    const char *order = argv[1];
    uint32_t number = argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 0) : 0;
    if (strcmp(order, "sum") == 0) {
        number = stirred(number, 100);
    } else if (strcmp(order, "long") == 0) {
        number = stirred(number, 1000000);
    } else if (strcmp(order, "count") == 0) {
        number = stirred(1, number);
    } else if (strcmp(order, "product") == 0) {
        number = product(number);
    } else if (strcmp(order, "echo") == 0) {
        number = (uint32_t)getchar();
    } else if (strcmp(order, "wild") == 0) {
        number = number == 2 ? *(volatile uint32_t *)0x70000000 : number;
    } else if (strcmp(order, "undefined") == 0) {
        __asm__ volatile(".inst 0xe7f000f0");
    } else if (strcmp(order, "exit") == 0) {
        fputs("giving up\n", stderr);
        return (int)number;
    } else if (strcmp(order, "silent") == 0) {
        return 0;
    }
    printf("%lu\n", (unsigned long)number);
    return 0;
}
