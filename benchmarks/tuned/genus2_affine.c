/* The affine genus-2 formulas with the tuned field inlined, which their names tell a profile. */
#include "families/genus2.h"
#include "tuned/formula.h"

#define g2_affine_double g2_affine_double_tuned
#define g2_affine_add g2_affine_add_tuned
static OUT_OF_LINE bool g2_affine_double(const gf_field *, g2_divisor *, const g2_divisor *);
static OUT_OF_LINE bool g2_affine_add(const gf_field *, g2_divisor *, const g2_divisor *,
                                      const g2_divisor *);

#include "families/genus2_affine.h"
