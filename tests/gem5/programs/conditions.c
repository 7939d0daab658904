/* Chains MULGF, MACGF and SWP under every condition and every state of the flags. A dependence
   that a core missed would change the numbers printed. */
#include <opgain.h>
#include <stdio.h>

#ifdef WITHOUT_SWAP
#define SWP "@" /* makes its line a comment */
#else
#define SWP "swp"
#endif

#define STEP(condition)                                                                            \
    "msr cpsr_f, %[flags]\n"                                                                       \
    "mulgf" #condition " %[a], %[b], %[a], %[c]\n"                                                 \
    "macgf" #condition " %[c], %[d], %[b], %[d]\n" SWP #condition " %[b], %[b], [%[cell]]\n"       \
    "adds %[a], %[a], %[d]\n"                                                                      \
    "macgf" #condition " %[b], %[a], %[c], %[a]\n" SWP "b" #condition " %[d], %[c], [%[cell]]\n"   \
    "eor %[d], %[d], %[b], ror #7\n"

int main(void)
{
    volatile uint32_t ones = ~0U;
    printf("%llx\n", mulgf(ones, ones));

    uint32_t a = 0x9e3779b9;
    uint32_t b = 0x85ebca6b;
    uint32_t c = 0xc2b2ae35;
    uint32_t d = 0x27d4eb2f;
    uint32_t cell = 0x165667b1;
    for (uint32_t flags = 0; flags < 16; flags++) {
        __asm__ volatile(".syntax unified\n" STEP(eq) STEP(ne) STEP(cs) STEP(cc) STEP(mi) STEP(pl)
                             STEP(vs) STEP(vc) STEP(hi) STEP(ls) STEP(ge) STEP(lt) STEP(gt) STEP(le)
                                 STEP()
                         : [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d)
                         : [flags] "r"(flags << 28), [cell] "r"(&cell)
                         : "cc", "memory");
        printf("%08lx %08lx %08lx %08lx %08lx\n", a, b, c, d, cell);
    }
    return 0;
}
