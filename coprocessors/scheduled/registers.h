/* The register map that hecc and hybrid share, as offsets from the device's base. */
#ifndef OPGAIN_COPROCESSORS_SCHEDULED_REGISTERS_H
#define OPGAIN_COPROCESSORS_SCHEDULED_REGISTERS_H

enum {
    /* Write the number of scalar bits: runs the microcode over that many, highest first. */
    SCHEDULED_START = 0x0000,
    /* Read: waits for the end of the run. */
    SCHEDULED_STATUS = 0x0004,
    /* Write only. The scalar and each element are little-endian words. */
    SCHEDULED_SCALAR = 0x0080,
    SCHEDULED_INPUTS = 0x1000,
    /* Read only. */
    SCHEDULED_OUTPUTS = 0x2000,
    /* From one input or output to the next. */
    SCHEDULED_STRIDE = 0x80,

    SCHEDULED_MAX_SCALAR_BITS = 576,
    SCHEDULED_MAX_OPERANDS = 15,

    /* In STATUS: 0, or 1 + the number of the scalar bit at which the inverter was given zero.
       The run stops there, and the outputs mean nothing. */
    SCHEDULED_STOPPED_MASK = 0xffff,
    /* In STATUS: shifted left by i, it says that output i is zero. */
    SCHEDULED_OUTPUT_IS_ZERO = 0x10000
};

#endif
