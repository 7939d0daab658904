/* elgamal-encrypt and elgamal-decrypt of one point, with the ciphertext compressed. */
#include "programs/curve_io.h"
#include "programs/harness.h"
#include "protocol/protocols.h"

enum { ENCRYPT, DECRYPT };

typedef struct {
    ec_curve curve;
    scalar secret, nonce;
    ec_point public_key, message;
    elgamal_ciphertext ciphertext;
} benchmark;

static void read_for_encrypting(void *state)
{
    benchmark *b = state;
    io_read_point(&b->curve, &b->public_key);
    io_read_scalar(&b->nonce);
    io_read_point(&b->curve, &b->message);
}

static void encrypt_message(void *state)
{
    benchmark *b = state;
    elgamal_encrypt(&b->curve, &b->ciphertext, &b->public_key, &b->nonce, &b->message);
}

static void read_for_decrypting(void *state)
{
    benchmark *b = state;
    io_read_scalar(&b->secret);
    io_read_compressed(&b->curve, &b->ciphertext.hint);
    io_read_compressed(&b->curve, &b->ciphertext.masked);
}

static void decrypt_message(void *state)
{
    benchmark *b = state;
    if (!elgamal_decrypt(&b->curve, &b->message, &b->secret, &b->ciphertext))
        io_fail("the ciphertext is not two points of the curve");
}

int main(void)
{
    benchmark b;
    const uint32_t operation = io_read_choice(DECRYPT);
    io_read_curve(&b.curve);
    driver_setup(&b.curve.field, &b.curve);
    if (operation == ENCRYPT) {
        harness_run(read_for_encrypting, encrypt_message, &b);
        io_write_compressed(&b.curve, "hint_tag", "hint_x", &b.ciphertext.hint);
        io_write_compressed(&b.curve, "masked_tag", "masked_x", &b.ciphertext.masked);
    } else {
        harness_run(read_for_decrypting, decrypt_message, &b);
        io_write_point(&b.curve, &b.message);
    }
    return 0;
}
