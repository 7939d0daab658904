/* What the MALU's two engines share. Their configuration is the microcode, which may be empty. */
#ifndef OPGAIN_COPROCESSORS_MALU_DRIVER_H
#define OPGAIN_COPROCESSORS_MALU_DRIVER_H

#include "../common/bus.h"
#include "../formulas/engine.h"
#include "registers.h"

static inline void malu_setup(const gf_field *f, word_list microcode)
{
    bus_choose_field(OPGAIN_MALU_BASE, f);
    uint32_t address = OPGAIN_MALU_BASE + MALU_MICROCODE;
    for (const uint32_t *word = microcode.begin; word != microcode.end; word++, address += 4)
        opgain_write32(address, *word);
    (void)opgain_read32(OPGAIN_MALU_BASE + DEVICE_WAIT);
}

static inline void malu_command(uint32_t command)
{
    opgain_write32(OPGAIN_MALU_BASE + DEVICE_COMMAND, command);
}

#endif
