#include <stdint.h>
#include <unistd.h>

uint32_t betray(uint32_t n)
{
    volatile uint32_t operand = n;
    if (operand == 2) {
        __builtin_trap();
    }
    while (operand == 3) {
    }
    if (operand == 4 && write(STDOUT_FILENO, "noise\n", 6) < 0) {
        return 0;
    }
    return n;
}
