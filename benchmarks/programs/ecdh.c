/* ecdh: one party's whole share of a key exchange, with both public keys compressed. */
#include "programs/curve_io.h"
#include "programs/harness.h"
#include "protocol/protocols.h"

typedef struct {
    ec_curve curve;
    scalar secret;
    ec_compressed sent, received;
    gf shared;
    bool agreed;
} benchmark;

static void read_operands(void *state)
{
    benchmark *b = state;
    io_read_scalar(&b->secret);
    io_read_compressed(&b->curve, &b->received);
}

static void exchange(void *state)
{
    benchmark *b = state;
    ecdh_offer(&b->curve, &b->sent, &b->secret);
    b->agreed = ecdh_agree(&b->curve, &b->shared, &b->secret, &b->received);
}

int main(void)
{
    benchmark b;
    io_read_curve(&b.curve);
    driver_setup(&b.curve.field, &b.curve);
    harness_run(read_operands, exchange, &b);
    io_write_compressed(&b.curve, "public_tag", "public_x", &b.sent);
    if (b.agreed)
        io_write_element(&b.curve.field, "shared", &b.shared);
    return 0;
}
