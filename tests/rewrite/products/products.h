#include <stdint.h>

typedef uint32_t word;
typedef struct {
    word low, high;
} pair;

uint64_t shift_and_xor(word a, word b);
__attribute__((noinline)) void windowed(word *high, word *low, const word, const word);
void built_in_place(word *high, word *low, word a, word b);
uint64_t karatsuba(word a, word b);
uint64_t until_zero(word a, word b);
pair with_holes(word a, word b);
void accumulating(word sum[2], const word *a, word b);
void double_words(uint64_t *product, uint64_t a, uint64_t b);

uint64_t wrong_for_one_pair(word a, word b);
uint64_t wrong_for_one_product(word a, word b);
uint64_t wrong_when_a_column_overflows(word a, word b);
uint64_t gives_up_late(word a, word b);
uint64_t counted(word a, word b);
uint64_t through_a_volatile(word a, word b);
uint64_t with_a_barrier(word a, word b);
uint64_t overridable(word a, word b);
void takes_null(word *high, word *low, word a, word b);

extern word calls;
