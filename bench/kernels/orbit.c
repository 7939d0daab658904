/* Steps a body round a centre in double precision, which this core does in software. */
#include "kernel.h"

static uint32_t kernel(void)
{
    double x = 1;
    double y = 0;
    double speed_x = 0;
    double speed_y = 1.1;
    double radius = 1;
    for (int step = 0; step < 80 * SCALE; step++) {
        radius = (radius + (x * x + y * y) / radius) / 2; /* a step of Newton's square root */
        const double pull = 0.1 / (radius * radius * radius);
        speed_x -= pull * x;
        speed_y -= pull * y;
        x += 0.1 * speed_x;
        y += 0.1 * speed_y;
    }
    return (uint32_t)(int32_t)(1e6 * x) ^ (uint32_t)(int32_t)(1e6 * y);
}
