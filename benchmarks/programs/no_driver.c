#include "programs/harness.h"

void driver_setup(const gf_field *field, const ec_curve *curve)
{
    (void)field;
    (void)curve;
}
