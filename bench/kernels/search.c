/* Breadth-first search of a random graph of 64 KiB. */
#include "kernel.h"

enum { VERTICES = 2048, DEGREE = 3 };

static struct vertex {
    uint32_t depth;
    struct vertex *edges[DEGREE];
} __attribute__((aligned(32))) vertices[VERTICES], *queue[VERTICES];

static uint32_t search(struct vertex *start)
{
    uint32_t sum = 0;
    uint32_t queued = 1;
    queue[0] = start;
    start->depth = 1;
    for (uint32_t done = 0; done < queued; done++) {
        const struct vertex *from = queue[done];
        sum += from->depth;
        for (int edge = 0; edge < DEGREE; edge++) {
            struct vertex *to = from->edges[edge];
            if (to->depth == 0) {
                to->depth = from->depth + 1;
                queue[queued++] = to;
            }
        }
    }
    return sum;
}

static uint32_t kernel(void)
{
    uint32_t state = 1;
    uint32_t sum = 0;
    for (int round = 0; round < SCALE; round++) {
        for (int i = 0; i < VERTICES; i++) {
            vertices[i].depth = 0;
            for (int edge = 0; edge < DEGREE; edge++)
                vertices[i].edges[edge] = &vertices[next_random(&state) % VERTICES];
        }
        sum += search(vertices);
    }
    return sum;
}
