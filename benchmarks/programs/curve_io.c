#include "programs/curve_io.h"

void io_read_curve(ec_curve *c)
{
    io_read_field(&c->field);
    io_read_element(&c->field, &c->a.value);
    io_read_element(&c->field, &c->b.value);
    io_read_element(&c->field, &c->b_fourth_root.value);
    io_read_point(c, &c->base);
    io_read_scalar(&c->order);
    c->coords = io_read_choice(EC_JACOBIAN);
    c->method = io_read_choice(EC_COMB);
    c->window = (int)io_read_choice(EC_MAX_WINDOW);
    if (c->window < 2 || scalar_length(&c->order) < 2)
        io_fail("the window and the order must be 2 at least");
    ec_prepare(c);
}

void io_read_point(const ec_curve *c, ec_point *r)
{
    io_read_element(&c->field, &r->x);
    io_read_element(&c->field, &r->y);
    r->infinity = gf_is_zero(&c->field, &r->x) && gf_is_zero(&c->field, &r->y);
}

void io_read_compressed(const ec_curve *c, ec_compressed *r)
{
    r->tag = io_read_word();
    io_read_element(&c->field, &r->x);
}

void io_write_point(const ec_curve *c, const ec_point *p)
{
    io_write_element(&c->field, "x", &p->x);
    io_write_element(&c->field, "y", &p->y);
    if (p->infinity)
        io_write_word("infinity", 1);
}

void io_write_compressed(const ec_curve *c, const char *tag_name, const char *x_name,
                         const ec_compressed *p)
{
    io_write_word(tag_name, p->tag);
    io_write_element(&c->field, x_name, &p->x);
}
