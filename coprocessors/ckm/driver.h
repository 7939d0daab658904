/* One product on the CKM, for operands of 32, 16 or 8 bits that fit its width. */
#ifndef OPGAIN_COPROCESSORS_CKM_DRIVER_H
#define OPGAIN_COPROCESSORS_CKM_DRIVER_H

#include <opgain.h>

#include "registers.h"

#define CKM_REGISTER(type, offset) (*(volatile type *)(OPGAIN_CKM_BASE + (offset)))

OPGAIN_INLINE uint64_t ckm_product32(uint32_t a, uint32_t b)
{
    CKM_REGISTER(uint32_t, CKM_A) = a;
    CKM_REGISTER(uint32_t, CKM_B) = b;
#ifdef OPGAIN_BUS_BURSTS
    return CKM_REGISTER(uint64_t, CKM_PRODUCT);
#else
    const uint32_t low = CKM_REGISTER(uint32_t, CKM_PRODUCT);
    return (uint64_t)CKM_REGISTER(uint32_t, CKM_PRODUCT + 4) << 32 | low;
#endif
}

/* These two ignore their operands' higher bits. */
OPGAIN_INLINE uint32_t ckm_product16(uint32_t a, uint32_t b)
{
    CKM_REGISTER(uint16_t, CKM_A) = (uint16_t)a;
    CKM_REGISTER(uint16_t, CKM_B) = (uint16_t)b;
    return CKM_REGISTER(uint32_t, CKM_PRODUCT);
}

OPGAIN_INLINE uint32_t ckm_product8(uint32_t a, uint32_t b)
{
    CKM_REGISTER(uint8_t, CKM_A) = (uint8_t)a;
    CKM_REGISTER(uint8_t, CKM_B) = (uint8_t)b;
    return CKM_REGISTER(uint16_t, CKM_PRODUCT);
}

#endif
