/* The registers that the FFCP and the MALU share, as offsets from a device's base. */
#ifndef OPGAIN_COPROCESSORS_COMMON_REGISTERS_H
#define OPGAIN_COPROCESSORS_COMMON_REGISTERS_H

enum {
    DEVICE_WAIT = 0x000,       /* read: answers 0 once every command has finished */
    DEVICE_COMMAND = 0x004,    /* write */
    DEVICE_DEGREE = 0x008,     /* write m: takes up DEVICE_POLYNOMIAL and clears all data */
    DEVICE_POLYNOMIAL = 0x100, /* write: the field's polynomial, x^m included */
    DEVICE_MEMORY = 0x1000,    /* the register file or data memory */
    DEVICE_ELEMENT_STRIDE = 0x80
};

#endif
