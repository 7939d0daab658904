/* The MALU with a data memory: system types III and IV. A routine is a list of commands. */
#include "driver.h"

static int words;

void engine_setup(const gf_field *f, word_list configuration)
{
    words = f->words;
    malu_setup(f, configuration);
}

void engine_put(uint32_t address, const gf *a)
{
    bus_write(bus_element(OPGAIN_MALU_BASE, address), 4, a, words);
}

void engine_run(const word_list *routine)
{
    const uint32_t *end = routine->end;
    for (const uint32_t *command = routine->begin; command != end; command++)
        malu_command(*command);
}

void engine_get(uint32_t address, gf *r)
{
    bus_read(bus_element(OPGAIN_MALU_BASE, address), 4, r, words);
}
