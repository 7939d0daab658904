#include "programs/harness.h"
#include "programs/io.h"

#include <opgain.h>

static bool measuring;

/* Starts a cache line, so that fetching the first mark fetches the call and the second mark too. */
__attribute__((noinline, aligned(64))) static void measure(void *state, void (*operate)(void *))
{
    opgain_begin(REGION_HEADLINE);
    operate(state);
    opgain_end(REGION_HEADLINE);
}

void harness_run(void (*read_operands)(void *), void (*operate)(void *), void *state)
{
    for (uint32_t left = io_read_word(); left > 1; left--) {
        read_operands(state);
        operate(state);
    }
    read_operands(state);
    measuring = true;
    measure(state, operate);
    measuring = false;
}

void harness_begin(unsigned region)
{
    if (measuring)
        opgain_begin(region);
}

void harness_end(unsigned region)
{
    if (measuring)
        opgain_end(region);
}
