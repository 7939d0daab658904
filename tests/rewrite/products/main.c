#include "products.h"

#include <opgain.h>

int write(int file, const void *bytes, unsigned count);

/* The compiler inlines it. */
static inline uint64_t square(word a)
{
    uint64_t spread = 0;
    for (int bit = 0; bit < 32; bit++)
        spread |= (uint64_t)(a >> bit & 1) << 2 * bit;
    return spread;
}

uint64_t overridable(word a, word b)
{
    return a + b;
}

static uint64_t (*const volatile INDIRECT[])(word, word) = {
    until_zero,
    wrong_for_one_pair,
    wrong_for_one_product,
    wrong_when_a_column_overflows,
    gives_up_late,
    counted,
    through_a_volatile,
    with_a_barrier,
    overridable,
};

int main(void)
{
    static const word OPERANDS[] = {0, 1, 0xffffffff, 0x94bc564a, 0x80000001, 0x3c6ef372};
    for (int i = 0; i < 36; i++) {
        const word a = OPERANDS[i / 6];
        const word b = OPERANDS[i % 6];
        uint64_t wide[16];
        word words[12] = {a, b};
        opgain_begin(1);
        wide[0] = shift_and_xor(a, b) ^ square(a);
        windowed(words + 3, words + 2, a, b);
        opgain_end(1);
        wide[1] = karatsuba(a, b);
        const pair both = with_holes(a, b);
        wide[2] = (uint64_t)both.high << 32 | both.low;
        double_words(wide + 3, wide[2] + a, wide[0] - b);
        for (int n = 0; n < 9; n++)
            wide[5 + n] = INDIRECT[n](a, b);
        built_in_place(words + 4, words + 4 + i % 2, a, b);
        accumulating(words, words + i % 3, b);
        takes_null(i % 2 ? words + 6 : 0, words + 7, a, b);
        words[8] = calls;
        write(1, wide, 14 * sizeof *wide);
        write(1, words, sizeof words);
    }
    return 0;
}
