#include "programs/harness.h"
#include <opgain.h>

void driver_setup(const gf_field *f, const ec_curve *curve)
{
    (void)curve;
    for (int i = 0; i <= f->m / 32; i++)
        opgain_write32(OPGAIN_GFMUL_BASE + 0x100 + 4 * i, f->modulus.w[i]);
}
