/*
 * Inversion modulo the order by Bernstein and Yang's division steps, thirty at a time: the steps
 * look at the lowest bits alone, and then one small matrix is applied to the long numbers.
 */
#include <stddef.h>

#include "scalar/order.h"

enum { STEPS = 30, LIMB_MASK = (1 << STEPS) - 1 };

/* A batch adds at most n / 2 to the size of a factor, so these bits hold its growth and its sign.
 */
enum { HEADROOM = 7, MAX_LIMBS = (SCALAR_BITS + HEADROOM) / STEPS + 1 };

/* In base 2^STEPS, lowest limb first. Only the last limb can be negative. */
typedef struct {
    int32_t limb[MAX_LIMBS];
} number;

/* The new f and g are (ff f + fg g) / 2^STEPS and (gf f + gg g) / 2^STEPS. */
typedef struct {
    int32_t ff, fg, gf, gg;
} matrix;

__attribute__((noinline)) static matrix order_divide_steps(int *delta, uint32_t f, uint32_t g)
{
    matrix t = {1, 0, 0, 1};
    for (int left = STEPS;;) {
        const int zeros = __builtin_ctz(g | 1U << left);
        g >>= zeros;
        t.ff *= 1 << zeros;
        t.fg *= 1 << zeros;
        *delta += zeros;
        left -= zeros;
        if (left == 0)
            return t;
        if (*delta > 0) {
            const uint32_t old_f = f;
            *delta = -*delta;
            f = g;
            g = -old_f;
            t = (matrix){t.gf, t.gg, -t.ff, -t.fg};
        }
        g += f;
        t.gf += t.ff;
        t.gg += t.fg;
    }
}

/* sum + ab. In a loop the compiler would widen `a` once, and then multiply 64 bits by 64. */
static inline int64_t add_product(int64_t sum, int32_t a, int32_t b)
{
#ifdef __riscv
    uint32_t high;
    __asm__("mulh %0, %1, %2" : "=r"(high) : "r"(a), "r"(b));
    return sum + (int64_t)((uint64_t)high << 32 | (uint32_t)a * (uint32_t)b);
#else
    __asm__("smlal %Q0, %R0, %1, %2" : "+&r"(sum) : "r"(a), "r"(b));
    return sum;
#endif
}

/* The multiple of n, nearest to 0, that makes a sum divisible by 2^STEPS. */
static inline int32_t clearing(const order_ring *ring, int64_t sum)
{
    return (int32_t)((uint32_t)sum * ring->negated_inverse << (32 - STEPS)) >> (32 - STEPS);
}

/* Applies the matrix to f and g: modulo n, or exactly if n is null. */
static inline __attribute__((always_inline)) void apply(matrix t, number *f, number *g, int limbs,
                                                        const order_ring *ring, const number *n)
{
    int64_t new_f = 0, new_g = 0;
    int32_t f_multiple = 0, g_multiple = 0;
    for (int i = 0; i < limbs; i++) {
        new_f = add_product(add_product(new_f, t.ff, f->limb[i]), t.fg, g->limb[i]);
        new_g = add_product(add_product(new_g, t.gf, f->limb[i]), t.gg, g->limb[i]);
        if (n && i == 0) {
            f_multiple = clearing(ring, new_f);
            g_multiple = clearing(ring, new_g);
        }
        if (n) {
            new_f = add_product(new_f, f_multiple, n->limb[i]);
            new_g = add_product(new_g, g_multiple, n->limb[i]);
        }
        if (i > 0) {
            f->limb[i - 1] = (int32_t)(new_f & LIMB_MASK);
            g->limb[i - 1] = (int32_t)(new_g & LIMB_MASK);
        }
        new_f >>= STEPS;
        new_g >>= STEPS;
    }
    f->limb[limbs - 1] = (int32_t)new_f;
    g->limb[limbs - 1] = (int32_t)new_g;
}

/* a = sign * a + times * n, where sign and times are 0, 1 or -1. */
static void order_combine(number *a, int32_t sign, int32_t times, const number *n, int limbs)
{
    int32_t carry = 0;
    for (int i = 0; i < limbs; i++) {
        carry += sign * a->limb[i] + times * n->limb[i];
        a->limb[i] = i < limbs - 1 ? carry & LIMB_MASK : carry;
        carry >>= STEPS;
    }
}

static inline bool is_zero(const number *a, int limbs)
{
    for (int i = 0; i < limbs; i++)
        if (a->limb[i] != 0)
            return false;
    return true;
}

static inline void split(number *r, const scalar *a, int limbs)
{
    for (int i = 0; i < limbs; i++) {
        const int word = STEPS * i / 32;
        const uint64_t high = word + 1 < SCALAR_WORDS ? a->w[word + 1] : 0;
        r->limb[i] = (int32_t)((high << 32 | a->w[word]) >> STEPS * i % 32 & LIMB_MASK);
    }
}

static inline void join(scalar *r, const number *a, int limbs)
{
    *r = (scalar){{0}};
    for (int i = 0; i < limbs; i++) {
        const int word = STEPS * i / 32;
        const uint64_t bits = (uint64_t)a->limb[i] << STEPS * i % 32;
        r->w[word] |= (uint32_t)bits;
        if (word + 1 < SCALAR_WORDS)
            r->w[word + 1] |= (uint32_t)(bits >> 32);
    }
}

void order_inv(const order_ring *ring, scalar *r, const scalar *a)
{
    const int limbs = (ring->bits + HEADROOM) / STEPS + 1;
    /* f = f_factor * a and g = g_factor * a, modulo n. f ends as 1 or -1, and g as 0. */
    number n = {{0}}, f, g = {{0}}, f_factor = {{0}}, g_factor = {{1}};
    split(&n, &ring->n, limbs);
    split(&g, a, limbs);
    f = n;
    int delta = 1;
    while (!is_zero(&g, limbs)) {
        const matrix t = order_divide_steps(&delta, (uint32_t)f.limb[0], (uint32_t)g.limb[0]);
        apply(t, &f, &g, limbs, ring, NULL);
        apply(t, &f_factor, &g_factor, limbs, ring, &n);
    }

    order_combine(&f_factor, f.limb[limbs - 1] < 0 ? -1 : 1, 0, &n, limbs);
    while (f_factor.limb[limbs - 1] >= 0)
        order_combine(&f_factor, 1, -1, &n, limbs);
    while (f_factor.limb[limbs - 1] < 0)
        order_combine(&f_factor, 1, 1, &n, limbs);
    join(r, &f_factor, limbs);
}
