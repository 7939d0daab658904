/* The affine genus-2 formulas over the field library. */
#include "families/formula.h"

#include "families/genus2_affine.h"
