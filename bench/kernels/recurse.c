/* Eight queens and Fibonacci numbers by recursion: calls, returns, pushes and pops. */
#include "kernel.h"

__attribute__((noinline)) static uint32_t queens(int left, uint32_t file, uint32_t up,
                                                 uint32_t down)
{
    if (left == 0)
        return 1;
    uint32_t found = 0;
    for (uint32_t bit = 1; bit < 256; bit <<= 1)
        if (((file | up | down) & bit) == 0)
            found += queens(left - 1, file | bit, (up | bit) << 1, (down | bit) >> 1);
    return found;
}

__attribute__((noinline, optimize("O1"))) static uint32_t fibonacci(uint32_t n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static uint32_t kernel(void)
{
    uint32_t sum = 0;
    for (int round = 0; round < 2 * SCALE; round++)
        sum = sum * 3 + queens(8, 0, 0, round & 1) + fibonacci(18 + (round & 1));
    return sum;
}
