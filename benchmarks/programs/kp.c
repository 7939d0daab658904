/* kp: one multiple of the base point, from the scalar to the affine result. */
#include "programs/curve_io.h"
#include "programs/harness.h"

typedef struct {
    ec_curve curve;
    scalar k;
    ec_point product;
} benchmark;

static void read_operands(void *state)
{
    benchmark *b = state;
    io_read_scalar(&b->k);
    scalar_reduce(&b->k, &b->curve.order);
}

static void multiply(void *state)
{
    benchmark *b = state;
    ec_mul(&b->curve, &b->product, &b->k, &b->curve.base);
}

int main(void)
{
    benchmark b;
    io_read_curve(&b.curve);
    driver_setup(&b.curve.field, &b.curve);
    harness_run(read_operands, multiply, &b);
    io_write_point(&b.curve, &b.product);
    return 0;
}
