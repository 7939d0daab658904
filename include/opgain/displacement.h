/*
 * What a memory operand adds to its register: an index, an offset or an increment.
 *
 * Beside plugin.h's entry, a plug-in may export an array of these under the name below, with one
 * for each of its instructions. Without it, `increments` adds the access's size afterwards.
 */
#ifndef OPGAIN_DISPLACEMENT_H
#define OPGAIN_DISPLACEMENT_H

#include "opgain/plugin.h"

#define OPGAIN_DISPLACEMENTS_SYMBOL "opgain_displacements"

/* What the field holds. */
#define OPGAIN_NO_FIELD 0u
#define OPGAIN_REGISTER_FIELD 1u
#define OPGAIN_UNSIGNED_FIELD 2u
#define OPGAIN_SIGNED_FIELD 3u

/*
 * Its value is scale * field + constant. The register grows by that if the operand `increments`.
 * In the instruction's syntax, %d0 is the field.
 */
typedef struct opgain_displacement {
    uint8_t kind;
    opgain_field field;
    uint8_t scale;
    uint8_t after; /* whether the access goes to the register's own address, or else to the sum */
    int32_t constant;
} opgain_displacement;

#endif
