/* kp on a generalized Hessian curve. */
#include "families/hessian.h"
#include "programs/io.h"

typedef hessian_curve family_curve;
typedef hessian_point family_element;
#define family_mul hessian_mul

static void read_curve(hessian_curve *c)
{
    io_read_element(&c->field, &c->d);
    io_read_element(&c->field, &c->base.x);
    io_read_element(&c->field, &c->base.y);
    c->base.infinity = false;
    hessian_prepare(c);
}

static void write_element(const gf_field *f, const hessian_point *p)
{
    io_write_element(f, "x", &p->x);
    io_write_element(f, "y", &p->y);
    if (p->infinity)
        io_write_word("infinity", 1);
}

#include "families/kp_program.h"
