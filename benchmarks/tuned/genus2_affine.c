/* The affine genus-2 formulas with the tuned field inlined. */
#include "tuned/formula.h"

#include "families/genus2_affine.h"
