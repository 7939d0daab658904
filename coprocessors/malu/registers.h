/* The MALU's own registers, as offsets from its base, and its commands. */
#ifndef OPGAIN_COPROCESSORS_MALU_REGISTERS_H
#define OPGAIN_COPROCESSORS_MALU_REGISTERS_H

#include "../common/registers.h"

#include <stdint.h>

enum {
    MALU_STATUS = 0x00c,    /* read, without blocking: MALU_FULL and MALU_BUSY */
    MALU_DATA = 0x010,      /* without a data memory: operands in, results out, top word first */
    MALU_MICROCODE = 0x4000 /* write: an instruction a word */
};

enum { MALU_FULL = 1, MALU_BUSY = 2 };

/*
 * A command is a word:
 *
 *     01 R:6 A:6 B:6 C:6 D:6               R = A(B + D) + C, on these addresses
 *     10 repeats:10 length:10 start:10     runs that stretch of microcode so many times
 */
enum { MALU_INSTRUCTION = 1, MALU_CALL = 2 };
enum { MALU_FIELD_D, MALU_FIELD_C, MALU_FIELD_B, MALU_FIELD_A, MALU_FIELD_R };
enum { MALU_CALL_START, MALU_CALL_LENGTH, MALU_CALL_REPEATS };
enum { MALU_OPCODE_SHIFT = 30, MALU_ADDRESS_BITS = 6, MALU_CALL_BITS = 10 };
enum { MALU_MAX_WORDS = 1 << MALU_ADDRESS_BITS, MALU_MAX_MICROCODE = 1 << MALU_CALL_BITS };

/* Addresses 0 and 1 are those constants. */
enum { MALU_FIRST_VARIABLE = 2 };

static inline uint32_t malu_opcode(uint32_t command)
{
    return command >> MALU_OPCODE_SHIFT;
}

static inline uint32_t malu_address(uint32_t instruction, unsigned field)
{
    return instruction >> (MALU_ADDRESS_BITS * field) & (MALU_MAX_WORDS - 1);
}

static inline uint32_t malu_call_field(uint32_t call, unsigned field)
{
    return call >> (MALU_CALL_BITS * field) & (MALU_MAX_MICROCODE - 1);
}

#endif
