/* hecc-kp: one multiple of the base divisor, from the scalar to the affine result. */
#include "families/genus2.h"
#include "programs/io.h"

typedef g2_curve family_curve;
typedef g2_divisor family_element;
#define family_mul g2_mul

static void read_curve(g2_curve *c)
{
    const gf_field *f = &c->field;
    c->affine = io_read_word() != 0;
    c->window = (int)io_read_word();
    c->base.degree = (int)io_read_word();
    io_read_element(f, &c->base.u1);
    io_read_element(f, &c->base.u0);
    io_read_element(f, &c->base.v1);
    io_read_element(f, &c->base.v0);
    io_read_element(f, &c->f1);
    io_read_element(f, &c->f0);
}

static void write_element(const gf_field *f, const g2_divisor *p)
{
    io_write_word("degree", (uint32_t)p->degree);
    io_write_element(f, "u1", &p->u1);
    io_write_element(f, "u0", &p->u0);
    io_write_element(f, "v1", &p->v1);
    io_write_element(f, "v0", &p->v0);
}

#include "families/kp_program.h"
