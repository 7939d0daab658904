/* The FFCP's own registers, as offsets from its base, and its commands. */
#ifndef OPGAIN_COPROCESSORS_FFCP_REGISTERS_H
#define OPGAIN_COPROCESSORS_FFCP_REGISTERS_H

#include "../common/registers.h"

/* The operand registers of the basic form. Every result is fed back to A. */
enum { FFCP_A = 0x200, FFCP_B = FFCP_A + DEVICE_ELEMENT_STRIDE };

/*
 * In the basic form a command is its opcode. In the extended form it has four equal fields, from
 * the top: opcode, destination, first source, second source. It may have two bytes or four.
 */
enum { FFCP_MULTIPLY = 1, FFCP_ADD = 2, FFCP_SQUARE = 3, FFCP_COPY = 4 };

#endif
