/* What the drivers of hecc and hybrid share. `base` is the device's address. */
#ifndef OPGAIN_COPROCESSORS_SCHEDULED_DRIVER_H
#define OPGAIN_COPROCESSORS_SCHEDULED_DRIVER_H

#include "../common/bus.h"
#include "registers.h"
#include "scalar/scalar.h"

_Static_assert((int)SCALAR_BITS <= (int)SCHEDULED_MAX_SCALAR_BITS, "the device holds any scalar");

static inline void scheduled_put(uint32_t base, const gf_field *f, uint32_t input, const gf *a)
{
    bus_write(base + SCHEDULED_INPUTS + SCHEDULED_STRIDE * input, 4, a, f->words);
}

static inline void scheduled_get(uint32_t base, const gf_field *f, gf *r, uint32_t output)
{
    bus_read(base + SCHEDULED_OUTPUTS + SCHEDULED_STRIDE * output, 4, r, f->words);
}

/* Runs the device over bits high - 1 down to low of k, waits, and returns its status. */
static inline uint32_t scheduled_run(uint32_t base, const scalar *k, int high, int low)
{
    const int shift = low % 32;
    uint32_t address = base + SCHEDULED_SCALAR;
    for (int bit = low; bit < high; bit += 32, address += 4) {
        uint32_t word = k->w[bit / 32] >> shift;
        if (shift != 0 && bit / 32 + 1 < SCALAR_WORDS)
            word |= k->w[bit / 32 + 1] << (32 - shift);
        opgain_write32(address, word);
    }
    opgain_write32(base + SCHEDULED_START, (uint32_t)(high - low));
    return opgain_read32(base + SCHEDULED_STATUS);
}

#endif
