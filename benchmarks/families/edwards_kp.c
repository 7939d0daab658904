/* kp on a binary Edwards curve. */
#include "families/edwards.h"
#include "programs/io.h"

typedef edwards_curve family_curve;
typedef edwards_point family_element;
#define family_mul edwards_mul

static void read_curve(edwards_curve *c)
{
    io_read_element(&c->field, &c->d1);
    io_read_element(&c->field, &c->d2);
    io_read_element(&c->field, &c->base.x);
    io_read_element(&c->field, &c->base.y);
    edwards_prepare(c);
}

static void write_element(const gf_field *f, const edwards_point *p)
{
    io_write_element(f, "x", &p->x);
    io_write_element(f, "y", &p->y);
}

#include "families/kp_program.h"
