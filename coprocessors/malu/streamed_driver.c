/*
 * The MALU without a data memory: system types I and II. The variables stay with the host, which
 * sends each instruction's operands and takes its result. Microcode saves only the commands.
 * In a routine, a call is followed by the instructions that it runs, without their opcode.
 */
#include "driver.h"

static const gf_field *field;
static gf variables[MALU_MAX_WORDS];

void engine_setup(const gf_field *f, word_list configuration)
{
    field = f;
    malu_setup(f, configuration);
}

void engine_put(uint32_t address, const gf *a)
{
    gf_copy(field, &variables[address], a);
}

OPGAIN_INLINE void send(uint32_t address, int words)
{
    if (address >= MALU_FIRST_VARIABLE)
        bus_write(OPGAIN_MALU_BASE + MALU_DATA, 0, &variables[address], words);
}

OPGAIN_INLINE void exchange(uint32_t instruction, int words)
{
    const uint32_t a = malu_address(instruction, MALU_FIELD_A);
    const uint32_t b = malu_address(instruction, MALU_FIELD_B);
    send(a, words);
    if (b != a)
        send(b, words);
    send(malu_address(instruction, MALU_FIELD_C), words);
    send(malu_address(instruction, MALU_FIELD_D), words);
    gf *result = &variables[malu_address(instruction, MALU_FIELD_R)];
    bus_read(OPGAIN_MALU_BASE + MALU_DATA, 0, result, words);
}

OPGAIN_INLINE void run_commands(const word_list *routine, int words)
{
    const uint32_t *end = routine->end;
    for (const uint32_t *next = routine->begin; next != end; next++) {
        if (malu_opcode(*next) != 0)
            malu_command(*next);
        if (malu_opcode(*next) != MALU_CALL)
            exchange(*next, words);
    }
}

void engine_run(const word_list *routine)
{
    BUS_FOR_LENGTH(field->words, run_commands, routine)
}

void engine_get(uint32_t address, gf *r)
{
    gf_copy(field, r, &variables[address]);
}
