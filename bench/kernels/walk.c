/* Walks a list of 128 KiB, and touches each node before it follows the link in the same line. */
#include "kernel.h"

enum { NODES = 4096 };

static struct node {
    volatile uint32_t tag;
    struct node *volatile next;
} __attribute__((aligned(32))) nodes[NODES];

static uint32_t kernel(void)
{
    for (uint32_t i = 0; i < NODES; i++)
        nodes[i].next = &nodes[(5 * i + 1) % NODES];
    struct node *node = nodes;
    uint32_t sum = 0;
    for (int round = 0; round < SCALE; round++) {
        for (uint32_t i = 0; i < NODES; i++, node = node->next)
            node->tag = i;
        for (uint32_t i = 0; i < NODES; i++, node = node->next)
            sum += node->tag * i;
    }
    return sum;
}
