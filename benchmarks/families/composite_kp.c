/* kp on a curve over a composite field. */
#include "families/composite.h"
#include "programs/io.h"

typedef composite_curve family_curve;
typedef composite_point family_element;
#define family_mul composite_mul

static void read_pair(const gf_field *f, gf2 *r)
{
    io_read_element(f, &r->h);
    io_read_element(f, &r->l);
}

static void read_curve(composite_curve *c)
{
    read_pair(&c->field, &c->a);
    read_pair(&c->field, &c->b);
    read_pair(&c->field, &c->base.x);
    read_pair(&c->field, &c->base.y);
    c->base.infinity = false;
    composite_prepare(c);
}

/* As one number: the words of l, and above them the words of h. */
static void write_pair(const gf_field *f, const char *name, const gf2 *a)
{
    uint32_t words[2 * GF_MAX_WORDS];
    for (int i = 0; i < f->words; i++) {
        words[i] = a->l.w[i];
        words[f->words + i] = a->h.w[i];
    }
    io_write_words(name, words, 2 * f->words);
}

static void write_element(const gf_field *f, const composite_point *p)
{
    write_pair(f, "x", &p->x);
    write_pair(f, "y", &p->y);
    if (p->infinity)
        io_write_word("infinity", 1);
}

#include "families/kp_program.h"
