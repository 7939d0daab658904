/* ecdsa-sign and ecdsa-verify, each with the hashing of its message. */
#include "hash/sha.h"
#include "programs/curve_io.h"
#include "programs/harness.h"
#include "protocol/protocols.h"

enum { SIGN, VERIFY };
enum { MESSAGE_WORDS = 32 };

typedef struct {
    ec_curve curve;
    order_ring ring;
    sha_kind hash;
    uint32_t message[MESSAGE_WORDS];
    scalar secret, nonce, v;
    ec_point public_key;
    ecdsa_signature signature;
    bool valid;
} benchmark;

static void hash_message(const benchmark *b, scalar *e)
{
    uint8_t digest[SHA_MAX_BYTES];
    const int bytes = sha_digest(b->hash, digest, (const uint8_t *)b->message, sizeof b->message);
    order_from_digest(&b->ring, e, digest, bytes);
}

static void read_for_signing(void *state)
{
    benchmark *b = state;
    io_read_words(b->message, MESSAGE_WORDS);
    io_read_scalar(&b->secret);
    io_read_scalar(&b->nonce);
}

static void sign(void *state)
{
    benchmark *b = state;
    scalar e;
    hash_message(b, &e);
    b->valid = ecdsa_sign(&b->curve, &b->ring, &b->signature, &b->secret, &b->nonce, &e);
}

static void read_for_verifying(void *state)
{
    benchmark *b = state;
    io_read_words(b->message, MESSAGE_WORDS);
    io_read_point(&b->curve, &b->public_key);
    io_read_scalar(&b->signature.r);
    io_read_scalar(&b->signature.s);
}

static void verify(void *state)
{
    benchmark *b = state;
    scalar e;
    hash_message(b, &e);
    b->valid = ecdsa_verify(&b->curve, &b->ring, &b->v, &b->signature, &b->public_key, &e);
}

int main(void)
{
    benchmark b;
    const uint32_t operation = io_read_choice(VERIFY);
    b.hash = io_read_choice(SHA_256);
    io_read_curve(&b.curve);
    order_init(&b.ring, &b.curve.order);
    driver_setup(&b.curve.field, &b.curve);
    if (operation == SIGN) {
        harness_run(read_for_signing, sign, &b);
        io_write_scalar("r", &b.signature.r);
        io_write_scalar("s", &b.signature.s);
    } else {
        harness_run(read_for_verifying, verify, &b);
        io_write_scalar("v", &b.v);
    }
    io_write_word("valid", b.valid);
    return 0;
}
