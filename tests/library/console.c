/* Serves requests to the library from standard input. The other side is support/console.py. */
#include "curve/internal.h"
#include "hash/sha.h"
#include "programs/curve_io.h"
#include "protocol/protocols.h"

enum { SLOTS = 2, LONGEST_MESSAGE = 256 };

typedef struct {
    ec_curve curve;
    order_ring ring;
} context;

static void set_field(context *x)
{
    io_read_field(&x->curve.field);
}

static void set_curve(context *x)
{
    io_read_curve(&x->curve);
}

static void set_order(context *x)
{
    scalar n;
    io_read_scalar(&n);
    order_init(&x->ring, &n);
}

/* Results overwrite an operand throughout, which is the harder case. */
static void field_binary(context *x)
{
    const gf_field *f = &x->curve.field;
    gf a, b, r;
    io_read_element(f, &a);
    io_read_element(f, &b);
    gf_add(f, &r, &a, &b);
    io_write_element(f, "sum", &r);
    gf_mul(f, &b, &a, &b);
    io_write_element(f, "product", &b);
}

static void field_unary(context *x)
{
    static const struct {
        const char *name;
        void (*apply)(const gf_field *, gf *, const gf *);
    } operations[] = {{"square", gf_sqr}, {"inverse", gf_inv}};
    const gf_field *f = &x->curve.field;
    gf a, r;
    io_read_element(f, &a);
    for (int i = 0; i < 2; i++) {
        r = a;
        operations[i].apply(f, &r, &r);
        io_write_element(f, operations[i].name, &r);
    }
}

static void field_roots(context *x)
{
    const gf_field *f = &x->curve.field;
    gf a, r;
    io_read_element(f, &a);
    io_write_word("trace", (uint32_t)gf_trace(f, &a));
    gf_sqrt(f, &r, &a);
    io_write_element(f, "sqrt", &r);
    if (f->m % 2) {
        gf_half_trace(f, &r, &a);
        io_write_element(f, "half_trace", &r);
    }
    if (gf_solve_quadratic(f, &a, &a))
        io_write_element(f, "root", &a);
}

static void multiply(context *x)
{
    scalar k;
    ec_point p;
    io_read_scalar(&k);
    io_read_point(&x->curve, &p);
    ec_mul_generic(&x->curve, &p, &k, &p);
    io_write_point(&x->curve, &p);
}

/* 2p + q and 2p + 2q: doubling first gives the operands a z other than 1. */
static void add(context *x)
{
    const ec_curve *c = &x->curve;
    const uint32_t mixed = io_read_word();
    ec_point p, q;
    ec_projective first, second;
    io_read_point(c, &p);
    io_read_point(c, &q);
    ec_projective_from_affine(c, &first, &p);
    ec_projective_from_affine(c, &second, &q);
    ec_projective_double(c, &first, &first);
    if (mixed) {
        ec_projective_add_mixed(c, &second, &first, &second.xy);
    } else {
        ec_projective_double(c, &second, &second);
        ec_projective_add(c, &second, &first, &second);
    }
    ec_normalise(c, &second, 1);
    io_write_point(c, &second.xy);
}

static void compress(context *x)
{
    ec_point p;
    ec_compressed r;
    io_read_point(&x->curve, &p);
    ec_compress(&x->curve, &r, &p);
    io_write_compressed(&x->curve, "tag", "x", &r);
}

static void decompress(context *x)
{
    ec_compressed p;
    ec_point r;
    io_read_compressed(&x->curve, &p);
    if (ec_decompress(&x->curve, &r, &p))
        io_write_point(&x->curve, &r);
}

static void validate(context *x)
{
    ec_point p;
    io_read_point(&x->curve, &p);
    io_write_word("valid", ec_is_public_key(&x->curve, &p));
}

/* A message with the hash to apply, or a ready digest. Returns the digest's length. */
static int read_digest(uint32_t digest[LONGEST_MESSAGE / 4])
{
    const uint32_t kind = io_read_word();
    const uint32_t bytes = io_read_choice(LONGEST_MESSAGE);
    io_read_words(digest, (int)(bytes + 3) / 4);
    return kind > SHA_256 ? (int)bytes
                          : sha_digest(kind, (uint8_t *)digest, (uint8_t *)digest, bytes);
}

static void read_e(const context *x, scalar *e)
{
    uint32_t digest[LONGEST_MESSAGE / 4];
    const int bytes = read_digest(digest);
    order_from_digest(&x->ring, e, (const uint8_t *)digest, bytes);
}

static void hash(context *x)
{
    (void)x;
    uint32_t digest[LONGEST_MESSAGE / 4];
    const int bytes = read_digest(digest);
    io_write_words("digest", digest, bytes / 4);
}

static void sign(context *x)
{
    scalar e, secret, nonce;
    ecdsa_signature signature;
    read_e(x, &e);
    io_read_scalar(&secret);
    io_read_scalar(&nonce);
    if (ecdsa_sign(&x->curve, &x->ring, &signature, &secret, &nonce, &e)) {
        io_write_scalar("r", &signature.r);
        io_write_scalar("s", &signature.s);
    }
}

static void verify(context *x)
{
    scalar e, v;
    ec_point key;
    ecdsa_signature signature;
    read_e(x, &e);
    io_read_point(&x->curve, &key);
    io_read_scalar(&signature.r);
    io_read_scalar(&signature.s);
    io_write_word("valid", ecdsa_verify(&x->curve, &x->ring, &v, &signature, &key, &e));
}

static void exchange(context *x)
{
    scalar secret;
    ec_compressed sent, received;
    gf shared;
    io_read_scalar(&secret);
    io_read_compressed(&x->curve, &received);
    ecdh_offer(&x->curve, &sent, &secret);
    io_write_compressed(&x->curve, "tag", "x", &sent);
    if (ecdh_agree(&x->curve, &shared, &secret, &received))
        io_write_element(&x->curve.field, "shared", &shared);
}

static void modulo_order(context *x)
{
    scalar a, b, r;
    io_read_scalar(&a);
    io_read_scalar(&b);
    scalar_reduce(&a, &x->ring.n);
    scalar_reduce(&b, &x->ring.n);
    order_add(&x->ring, &r, &a, &b);
    io_write_scalar("sum", &r);
    order_mul(&x->ring, &b, &a, &b);
    io_write_scalar("product", &b);
    if (order_is_unit(&x->ring, &a)) {
        order_inv(&x->ring, &a, &a);
        io_write_scalar("inverse", &a);
    }
}

int main(void)
{
    static void (*const requests[])(context *) = {
        set_field, set_curve, set_order, field_binary, field_unary, field_roots,
        multiply,  add,       compress,  decompress,   validate,    hash,
        sign,      verify,    exchange,  modulo_order,
    };
    const uint32_t stop = sizeof requests / sizeof *requests;
    context contexts[SLOTS];
    for (uint32_t request; (request = io_read_choice(stop)) != stop;) {
        requests[request](&contexts[io_read_choice(SLOTS - 1)]);
        io_write_word("done", 0);
    }
    return 0;
}
