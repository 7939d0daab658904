/* A histogram, a substring search and an edit distance: bytes, and loads behind stores. */
#include "kernel.h"

enum { LENGTH = 8000, SHORT = 120 };
static uint8_t text[LENGTH];
static uint16_t counts[4], row[SHORT + 1];

static uint32_t kernel(void)
{
    uint32_t seed = 9, sum = 0;
    for (int round = 0; round < SCALE; round++) {
        for (int i = 0; i < LENGTH; i++)
            text[i] = next_random(&seed) >> 30;
        for (int i = 0; i < LENGTH; i++)
            counts[text[i]]++;
        for (int i = 0; i + 5 < LENGTH; i++) {
            int same = 0;
            while (same < 5 && text[i + same] == text[same])
                same++;
            sum += same;
        }
        for (int i = 0; i < SHORT; i++) {
            unsigned diagonal = row[0]++;
            for (int j = 0; j < SHORT; j++) {
                unsigned best = diagonal + (text[i] != text[500 + j]);
                diagonal = row[j + 1];
                best = diagonal + 1 < best ? diagonal + 1 : best;
                row[j + 1] = row[j] + 1u < best ? row[j] + 1u : best;
            }
        }
    }
    return sum + counts[1] + row[SHORT];
}
