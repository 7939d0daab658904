#include "programs/harness.h"
#include "programs/io.h"

#include <opgain.h>

static bool measuring;

/*
 * A warm-up takes this path too, and so touches the same lines of code and of stack. The hint
 * keeps the marks in line, where they are fetched with the rest.
 */
__attribute__((noinline)) static void repeat(void *state, void (*operate)(void *))
{
    if (__builtin_expect(measuring, true))
        opgain_begin(REGION_HEADLINE);
    operate(state);
    if (__builtin_expect(measuring, true))
        opgain_end(REGION_HEADLINE);
}

void harness_run(void (*read_operands)(void *), void (*operate)(void *), void *state)
{
    for (uint32_t left = io_read_word(); left > 0; left--) {
        read_operands(state);
        measuring = left == 1;
        repeat(state, operate);
        measuring = false;
    }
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
