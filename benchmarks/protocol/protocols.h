/*
 * ECDH, ECDSA and ElGamal. The caller supplies every secret and nonce, from 1 to n - 1, and has
 * validated the other party's points (ec_is_public_key).
 */
#ifndef BENCHMARKS_PROTOCOL_PROTOCOLS_H
#define BENCHMARKS_PROTOCOL_PROTOCOLS_H

#include "curve/ec.h"
#include "scalar/order.h"

/* One party's two steps. The second is false if `offer` is no point or the product is infinity. */
void ecdh_offer(const ec_curve *c, ec_compressed *offer, const scalar *secret);
bool ecdh_agree(const ec_curve *c, gf *shared, const scalar *secret, const ec_compressed *offer);

typedef struct {
    scalar r, s;
} ecdsa_signature;

/* `e` comes from order_from_digest. False if this nonce makes r or s zero. */
bool ecdsa_sign(const ec_curve *c, const order_ring *ring, ecdsa_signature *signature,
                const scalar *secret, const scalar *nonce, const scalar *e);
/* Leaves in `v` the value that it compared with r, or 0 if it did not get so far. */
bool ecdsa_verify(const ec_curve *c, const order_ring *ring, scalar *v,
                  const ecdsa_signature *signature, const ec_point *public_key, const scalar *e);

/* nonce * base, and message + nonce * public key. */
typedef struct {
    ec_compressed hint, masked;
} elgamal_ciphertext;

void elgamal_encrypt(const ec_curve *c, elgamal_ciphertext *ciphertext, const ec_point *public_key,
                     const scalar *nonce, const ec_point *message);
/* False if either half of the ciphertext is no point. */
bool elgamal_decrypt(const ec_curve *c, ec_point *message, const scalar *secret,
                     const elgamal_ciphertext *ciphertext);

#endif
