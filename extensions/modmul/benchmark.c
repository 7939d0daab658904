/* ML-KEM's forward number-theoretic transform (FIPS 203, Algorithm 9), a layer at a time. */
#include <opgain.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 256, Q = 3329, ZETA = 17 };

static int16_t coefficients[N];
static int32_t twiddles[N / 2];

#ifdef ACCEL_MODMUL

static int32_t as_twiddle(uint32_t zeta)
{
    return (int32_t)zeta;
}

static inline int32_t multiply(int32_t a, int32_t twiddle)
{
    return (int32_t)modmul(a, twiddle);
}

#else

/*
 * Plantard's multiplication, in signed form, needs two halfword multiplies where Montgomery's needs
 * three. It gives a * b / -2^32 mod Q for |a| up to 8 Q, so a twiddle carries that factor, and the
 * factor 1 / Q mod 2^32 that the method starts with.
 */
static int32_t as_twiddle(uint32_t zeta)
{
    const uint32_t inverse_of_q = 0x6ba8f301;
    const uint32_t scaled = Q - (uint32_t)(((uint64_t)zeta << 32) % Q);
    return (int32_t)(scaled * inverse_of_q);
}

static inline int32_t multiply(int32_t a, int32_t twiddle)
{
#ifdef __arm__
    int32_t t;
    __asm__("smulwb %0, %1, %2" : "=r"(t) : "r"(twiddle), "r"(a));
    __asm__("smlabb %0, %1, %2, %3" : "=r"(t) : "r"(t), "r"(Q), "r"(8 * Q));
#else
    const int32_t t = ((int32_t)((uint32_t)twiddle * (uint32_t)a) >> 16) * Q + 8 * Q;
#endif
    return t >> 16;
}

#endif

/* Each layer adds less than Q to a coefficient's size, so seven need no reduction. */
__attribute__((noipa)) static void transform(int16_t *f)
{
    const int32_t *next = twiddles + 1;
    for (int length = N / 2; length >= 2; length /= 2) {
        for (int16_t *block = f; block < f + N; block += 2 * length) {
            const int32_t twiddle = *next++;
            for (int j = 0; j < length; j++) {
                const int32_t product = multiply(block[j + length], twiddle);
                int32_t sum = block[j] + product;
                int32_t difference = block[j] - product;
                /* Or else GCC works in halfwords, and spends two shifts on cutting the product. */
                __asm__("" : "+r"(sum), "+r"(difference));
                block[j] = (int16_t)sum;
                block[j + length] = (int16_t)difference;
            }
        }
    }
}

static void make_twiddles(void)
{
    uint32_t power = 1;
    for (int exponent = 0; exponent < N / 2; exponent++) {
        int reversed = 0;
        for (int bit = 0; bit < 7; bit++)
            reversed |= (exponent >> bit & 1) << (6 - bit);
        twiddles[reversed] = as_twiddle(power);
        power = power * ZETA % Q;
    }
}

static void print_coefficients(void)
{
    for (int i = 0; i < N; i++)
        printf("%d%c", (coefficients[i] % Q + Q) % Q, i < N - 1 ? ' ' : '\n');
}

int main(int argc, char **argv)
{
    srand(argc > 1 ? strtoul(argv[1], NULL, 10) : 1);
    make_twiddles();
    transform(coefficients); /* warms the caches */
    for (int i = 0; i < N; i++)
        coefficients[i] = (int16_t)(rand() % Q);
    print_coefficients();

    opgain_begin(0);
    transform(coefficients);
    opgain_end(0);

    print_coefficients();
    return 0;
}
