/* point-add, point-add-mixed and point-double: one group operation, left in its coordinates. */
#include "curve/internal.h"
#include "programs/curve_io.h"
#include "programs/harness.h"

enum { ADD, ADD_MIXED, DOUBLE };

typedef struct {
    ec_curve curve;
    ec_projective p, q, result;
} benchmark;

static void read_operands(void *state)
{
    benchmark *b = state;
    io_read_point(&b->curve, &b->p.xy);
    io_read_element(&b->curve.field, &b->p.z);
    io_read_point(&b->curve, &b->q.xy);
    io_read_element(&b->curve.field, &b->q.z);
}

static void add(void *state)
{
    benchmark *b = state;
    ec_projective_add(&b->curve, &b->result, &b->p, &b->q);
}

static void add_mixed(void *state)
{
    benchmark *b = state;
    ec_projective_add_mixed(&b->curve, &b->result, &b->p, &b->q.xy);
}

static void twice(void *state)
{
    benchmark *b = state;
    ec_projective_double(&b->curve, &b->result, &b->p);
}

int main(void)
{
    static void (*const operations[])(void *) = {
        [ADD] = add, [ADD_MIXED] = add_mixed, [DOUBLE] = twice};
    benchmark b;
    const uint32_t operation = io_read_choice(DOUBLE);
    io_read_curve(&b.curve);
    driver_setup(&b.curve.field, &b.curve);
    harness_run(read_operands, operations[operation], &b);
    ec_normalise(&b.curve, &b.result, 1);
    io_write_point(&b.curve, &b.result.xy);
    return 0;
}
