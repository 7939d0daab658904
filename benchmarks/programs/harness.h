/* What every benchmark program shares: set-up of a driver, warm-up, and the measured regions. */
#ifndef BENCHMARKS_PROGRAMS_HARNESS_H
#define BENCHMARKS_PROGRAMS_HARNESS_H

#include "curve/ec.h"

enum {
    REGION_HEADLINE = 0,
    REGION_PRECOMPUTATION = 1,
    REGION_EXCEPTIONAL_CASE = 2, /* what software had to take over from a device */
};

/*
 * Reads the number of repetitions. For each, calls `read_operands` and then `operate` on `state`.
 * The last call of `operate` is region 0, and the others warm the machine up.
 */
void harness_run(void (*read_operands)(void *), void (*operate)(void *), void *state);

/* Mark a phase inside region 0. They do nothing during a warm-up. */
void harness_begin(unsigned region);
void harness_end(unsigned region);

/*
 * Called once and unmeasured, after the field or curve has been read and before harness_run.
 * A driver replaces the empty one of no_driver.c, to configure its device and to read what its
 * Python side put in `Build.driver_input`. Where there is no ec_curve, `curve` is null.
 */
void driver_setup(const gf_field *field, const ec_curve *curve);

#endif
