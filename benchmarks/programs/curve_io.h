/* Curves and their points in the formats of io.h. */
#ifndef BENCHMARKS_PROGRAMS_CURVE_IO_H
#define BENCHMARKS_PROGRAMS_CURVE_IO_H

#include "curve/ec.h"
#include "programs/io.h"

/* The field, a, b, its fourth root, the base point, its order, coordinates, method, window. */
void io_read_curve(ec_curve *c);
/* x and y. (0, 0) is on no curve and stands for infinity. */
void io_read_point(const ec_curve *c, ec_point *r);
/* The tag, then x. */
void io_read_compressed(const ec_curve *c, ec_compressed *r);

/* `x` and `y`, and `infinity=1` if it is. */
void io_write_point(const ec_curve *c, const ec_point *p);
void io_write_compressed(const ec_curve *c, const char *tag_name, const char *x_name,
                         const ec_compressed *p);

#endif
