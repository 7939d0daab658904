#include "field/gf.h"

void gf_add(const gf_field *f, gf *r, const gf *a, const gf *b)
{
    const int n = f->words;
    for (int i = 0; i < n; i++)
        r->w[i] = a->w[i] ^ b->w[i];
}
