/* Moves field elements over the device bus. */
#ifndef OPGAIN_COPROCESSORS_COMMON_BUS_H
#define OPGAIN_COPROCESSORS_COMMON_BUS_H

#include <opgain.h>

#include "field/gf.h"
#include "registers.h"

#define BUS_LENGTH(words, function, argument)                                                      \
    case words:                                                                                    \
        function(argument, words);                                                                 \
        break;
#define BUS_THREE_LENGTHS(words, ...)                                                              \
    BUS_LENGTH(words, __VA_ARGS__)                                                                 \
    BUS_LENGTH(words + 1, __VA_ARGS__) BUS_LENGTH(words + 2, __VA_ARGS__)

/* Calls the inline function(argument, words) with `words` a constant, so that transfers unroll. */
#define BUS_FOR_LENGTH(words, ...)                                                                 \
    switch (words) {                                                                               \
        BUS_THREE_LENGTHS(1, __VA_ARGS__)                                                          \
        BUS_THREE_LENGTHS(4, __VA_ARGS__)                                                          \
        BUS_THREE_LENGTHS(7, __VA_ARGS__)                                                          \
        BUS_THREE_LENGTHS(10, __VA_ARGS__)                                                         \
        BUS_THREE_LENGTHS(13, __VA_ARGS__)                                                         \
        BUS_THREE_LENGTHS(16, __VA_ARGS__)                                                         \
    default:                                                                                       \
        break;                                                                                     \
    }

_Static_assert(GF_MAX_WORDS == 18, "BUS_FOR_LENGTH needs a case for each length");

/* Defined where several words of one instruction cost less than as many instructions. */
#ifndef OPGAIN_BUS_BURSTS
#define OPGAIN_BUS_BURSTS 0
#endif

/* Word i is at address + stride * i. A shift register's stride is 0, and its top word goes first.
 */
OPGAIN_INLINE void bus_write(uint32_t address, uint32_t stride, const gf *a, int words)
{
    if (OPGAIN_BUS_BURSTS && stride == 4) {
        opgain_write_words(address, a->w, words);
        return;
    }
    volatile uint32_t *device = (volatile uint32_t *)address;
#pragma GCC unroll 18
    for (int i = words - 1; i >= 0; i--)
        device[stride / 4 * (uint32_t)i] = a->w[i];
}

OPGAIN_INLINE void bus_read(uint32_t address, uint32_t stride, gf *r, int words)
{
    if (OPGAIN_BUS_BURSTS && stride == 4) {
        opgain_read_words(address, r->w, words);
        return;
    }
    const volatile uint32_t *device = (const volatile uint32_t *)address;
#pragma GCC unroll 18
    for (int i = words - 1; i >= 0; i--)
        r->w[i] = device[stride / 4 * (uint32_t)i];
}

static inline uint32_t bus_element(uint32_t base, uint32_t address)
{
    return base + DEVICE_MEMORY + DEVICE_ELEMENT_STRIDE * address;
}

static inline void bus_choose_field(uint32_t base, const gf_field *f)
{
    bus_write(base + DEVICE_POLYNOMIAL, 4, &f->modulus, f->m / 32 + 1);
    opgain_write32(base + DEVICE_DEGREE, (uint32_t)f->m);
}

#endif
