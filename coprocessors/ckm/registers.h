/* The CKM's registers, as offsets from its base. Accesses may have 1, 2 or 4 bytes. */
#ifndef OPGAIN_COPROCESSORS_CKM_REGISTERS_H
#define OPGAIN_COPROCESSORS_CKM_REGISTERS_H

enum {
    CKM_WIDTH = 0x000,  /* read: the bits of an operand */
    CKM_A = 0x040,      /* write */
    CKM_B = 0x080,      /* write */
    CKM_PRODUCT = 0x100 /* read: A * B, carry-less */
};

#endif
