/* field-mul, field-sqr, field-reduce and field-inv: one operation, with its reduction. */
#include "programs/harness.h"
#include "programs/io.h"

#include <stddef.h>

enum { MULTIPLY, SQUARE, REDUCE, INVERT };

typedef struct {
    gf_field field;
    gf a, b, result;
    gf_wide unreduced;
} benchmark;

/* Each operation is sent all three operands and takes what it needs. */
static void read_operands(void *state)
{
    benchmark *b = state;
    io_read_element(&b->field, &b->a);
    io_read_element(&b->field, &b->b);
    io_read_words(b->unreduced.w, 2 * b->field.words);
}

static void multiply(void *state)
{
    benchmark *b = state;
    gf_mul(&b->field, &b->result, &b->a, &b->b);
}

static void square(void *state)
{
    benchmark *b = state;
    gf_sqr(&b->field, &b->result, &b->a);
}

static void reduce(void *state)
{
    benchmark *b = state;
    gf_reduce(&b->field, &b->result, &b->unreduced);
}

static void invert(void *state)
{
    benchmark *b = state;
    gf_inv(&b->field, &b->result, &b->a);
}

int main(void)
{
    static void (*const operations[])(void *) = {
        [MULTIPLY] = multiply, [SQUARE] = square, [REDUCE] = reduce, [INVERT] = invert};
    benchmark b;
    const uint32_t operation = io_read_choice(INVERT);
    io_read_field(&b.field);
    driver_setup(&b.field, NULL);
    harness_run(read_operands, operations[operation], &b);
    io_write_element(&b.field, "result", &b.result);
    return 0;
}
