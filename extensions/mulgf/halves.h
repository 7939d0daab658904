/*
 * The instructions with each half of the result in a register of the compiler's choice, for tuned
 * code. The intrinsics would tie a result to an even register and the next, but its pairs overlap.
 */
#ifndef OPGAIN_EXTENSIONS_MULGF_HALVES_H
#define OPGAIN_EXTENSIONS_MULGF_HALVES_H

#define WORD_MUL_HALVES(low, high, a, b)                                                           \
    __asm__ volatile("mulgf %0, %1, %2, %3" : "=r"(low), "=r"(high) : "r"(a), "r"(b))
#define WORD_MAC_HALVES(low, high, a, b)                                                           \
    __asm__ volatile("macgf %0, %1, %2, %3" : "+r"(low), "+r"(high) : "r"(a), "r"(b))

#endif
