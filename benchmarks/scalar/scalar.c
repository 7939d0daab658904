#include "scalar/scalar.h"
#include "scalar/words.h"

void scalar_from_words(scalar *r, const uint32_t *words, int count)
{
    for (int i = 0; i < SCALAR_WORDS; i++)
        r->w[i] = i < count ? words[i] : 0;
}

int scalar_length(const scalar *k)
{
    for (int i = SCALAR_WORDS - 1; i >= 0; i--)
        if (k->w[i])
            return 32 * i + 32 - __builtin_clz(k->w[i]);
    return 0;
}

int scalar_compare(const scalar *a, const scalar *b)
{
    return words_compare(a->w, b->w, SCALAR_WORDS);
}

void scalar_reduce(scalar *k, const scalar *n)
{
    if (scalar_compare(k, n) < 0)
        return;
    const int length = scalar_length(k);
    const int words = (length + 31) / 32;
    const int excess = length - scalar_length(n);
    scalar multiple = *n;
    for (int i = 0; i < excess; i++)
        words_add(multiple.w, multiple.w, words);
    for (int i = 0; i <= excess; i++) {
        if (words_compare(k->w, multiple.w, words) >= 0)
            words_subtract(k->w, multiple.w, words);
        words_halve(multiple.w, words, 0);
    }
}

int scalar_naf(int8_t digits[SCALAR_BITS + 1], const scalar *k, int window)
{
    const int length = scalar_length(k);
    const int half = 1 << (window - 1);
    /* The `window` bits of k from the present digit on, and the carry of the digits before it. */
    int value = (int)k->w[0] & (2 * half - 1);
    int count = 0;
    while (value != 0 || count + window < length) {
        int digit = 0;
        if (value & 1)
            digit = value < half ? value : value - 2 * half;
        digits[count] = (int8_t)digit;
        value = (value - digit) / 2 + half * (int)scalar_bit(k, count + window);
        count++;
    }
    return count;
}
