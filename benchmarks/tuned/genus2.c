/* The explicit genus-2 formulas, with the tuned field's operations inlined. */
#define POINTER_REGISTERS 1

#include "tuned/arithmetic.h"

#define ADD(r, a, b) store((r).w, plus(load((a).w), (b).w))
#define MUL(r, a, b) multiply((r).w, (a).w, (b).w, NULL)
#define MAC(r, a, b, c) multiply((r).w, (a).w, (b).w, (c).w)
#define DOT(r, a, b, c, d) multiply_two((r).w, (a).w, (b).w, (c).w, (d).w)
#define SQR(r, a) store((r).w, square(load((a).w)))
#define INV(r, a) gf_inv(f, &(r), &(a))
#define IS_ZERO(a) (any_bits(load((a).w)) == 0)

#include "families/genus2_formulas.h"
