/*
 * The program that multiplies a family's base element. The file that includes this one defines
 *
 *     typedef ... family_curve;      with the members field, base and order
 *     typedef ... family_element;
 *     void read_curve(family_curve *c);
 *     void write_element(const gf_field *f, const family_element *p);
 *     #define family_mul ...
 */
#ifndef BENCHMARKS_FAMILIES_KP_PROGRAM_H
#define BENCHMARKS_FAMILIES_KP_PROGRAM_H

#include <stddef.h>

#include "programs/harness.h"
#include "programs/io.h"

typedef struct {
    family_curve curve;
    scalar k;
    family_element product;
} benchmark;

static void read_scalar(void *state)
{
    benchmark *b = state;
    io_read_scalar(&b->k);
    scalar_reduce(&b->k, &b->curve.order);
}

static void multiply(void *state)
{
    benchmark *b = state;
    family_mul(&b->curve, &b->product, &b->k, &b->curve.base);
}

int main(void)
{
    benchmark b;
    io_read_field(&b.curve.field);
    io_read_scalar(&b.curve.order);
    read_curve(&b.curve);
    driver_setup(&b.curve.field, NULL);
    harness_run(read_scalar, multiply, &b);
    write_element(&b.curve.field, &b.product);
    return 0;
}

#endif
