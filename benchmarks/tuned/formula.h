/* The operations of families/formula.h, inlined and for the tuned field. */
#ifndef BENCHMARKS_TUNED_FORMULA_H
#define BENCHMARKS_TUNED_FORMULA_H

#include "tuned/arithmetic.h"

#define ADD(r, a, b) ((void)f, store((r).w, plus(load((a).w), (b).w)))
#define MUL(r, a, b) multiply((r).w, (a).w, (b).w, NULL)
#define MUL_BOTH(r, s, a, b, c) multiply_both((r).w, (s).w, (a).w, (b).w, (c).w)
#define MAC(r, a, b, c) multiply((r).w, (a).w, (b).w, (c).w)
#define DOT(r, a, b, c, d) multiply_two((r).w, (a).w, (b).w, (c).w, (d).w)
#define SQR(r, a) store((r).w, square(load((a).w)))
#define INV(r, a) gf_inv(f, &(r), &(a))
#define IS_ZERO(a) (any_bits(load((a).w)) == 0)

#endif
