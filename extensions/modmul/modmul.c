#include <stdint.h>

enum { Q = 3329 };

/* Takes the bottom halves as signed numbers. The result is from 0 to Q - 1. */
uint32_t modmul(uint32_t n, uint32_t m)
{
    const int32_t remainder = (int16_t)n * (int16_t)m % Q;
    return (uint32_t)(remainder < 0 ? remainder + Q : remainder);
}
