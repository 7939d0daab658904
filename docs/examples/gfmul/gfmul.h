#include "field/gf.h"
#include <opgain.h>

static inline void product(const gf_field *f, gf *r, const gf *a, const gf *b)
{
    for (int i = 0; i < f->words; i++) {
        opgain_write32(OPGAIN_GFMUL_BASE + 4 * i, a->w[i]);
        opgain_write32(OPGAIN_GFMUL_BASE + 0x80 + 4 * i, b->w[i]);
    }
    opgain_write32(OPGAIN_GFMUL_BASE + 0x180, f->m);
    for (int i = 0; i < f->words; i++)
        r->w[i] = opgain_read32(OPGAIN_GFMUL_BASE + 4 * i);
}
