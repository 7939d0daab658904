/* The FFCP with a register file. A routine is a list of commands; the configuration, their bytes.
 */
#include "../common/bus.h"
#include "../formulas/engine.h"

static int words;
static uint32_t command_bytes;

void engine_setup(const gf_field *f, word_list configuration)
{
    words = f->words;
    command_bytes = *configuration.begin;
    bus_choose_field(OPGAIN_FFCP_BASE, f);
}

void engine_put(uint32_t address, const gf *a)
{
    bus_write(bus_element(OPGAIN_FFCP_BASE, address), 4, a, words);
}

void engine_run(const word_list *routine)
{
    const uint32_t *end = routine->end;
    if (command_bytes == 2) {
        for (const uint32_t *command = routine->begin; command != end; command++)
            *(volatile uint16_t *)(OPGAIN_FFCP_BASE + DEVICE_COMMAND) = (uint16_t)*command;
    } else {
        for (const uint32_t *command = routine->begin; command != end; command++)
            opgain_write32(OPGAIN_FFCP_BASE + DEVICE_COMMAND, *command);
    }
}

void engine_get(uint32_t address, gf *r)
{
    bus_read(bus_element(OPGAIN_FFCP_BASE, address), 4, r, words);
}
