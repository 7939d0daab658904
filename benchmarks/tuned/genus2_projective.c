/* The inversion-free genus-2 formulas with the tuned field inlined, which their names tell a
 * profile. */
#include "families/genus2.h"
#include "tuned/formula.h"

#define g2_projective_double g2_projective_double_tuned
#define g2_projective_add g2_projective_add_tuned
static OUT_OF_LINE void g2_projective_double(const gf_field *, g2_projective *);
static OUT_OF_LINE void g2_projective_add(const gf_field *, g2_projective *, const g2_divisor *);

#include "families/genus2_projective.h"

#undef g2_projective_double
#undef g2_projective_add

void g2_projective_double(const gf_field *f, g2_projective *p)
{
    g2_projective_double_tuned(f, p);
}

void g2_projective_add(const gf_field *f, g2_projective *p, const g2_divisor *q)
{
    g2_projective_add_tuned(f, p, q);
}
