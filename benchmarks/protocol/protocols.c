#include "protocol/protocols.h"

void ecdh_offer(const ec_curve *c, ec_compressed *offer, const scalar *secret)
{
    ec_point public_key;
    ec_mul(c, &public_key, secret, &c->base);
    ec_compress(c, offer, &public_key);
}

bool ecdh_agree(const ec_curve *c, gf *shared, const scalar *secret, const ec_compressed *offer)
{
    ec_point point;
    if (!ec_decompress(c, &point, offer))
        return false;
    ec_mul(c, &point, secret, &point);
    gf_copy(&c->field, shared, &point.x);
    return !point.infinity;
}

static void x_modulo_order(const ec_curve *c, scalar *r, const ec_point *p)
{
    scalar_from_words(r, p->x.w, c->field.words);
    scalar_reduce(r, &c->order);
}

/* r = x(nonce * base), s = (e + r secret) / nonce. */
bool ecdsa_sign(const ec_curve *c, const order_ring *ring, ecdsa_signature *signature,
                const scalar *secret, const scalar *nonce, const scalar *e)
{
    ec_point point;
    ec_mul(c, &point, nonce, &c->base);
    x_modulo_order(c, &signature->r, &point);

    scalar sum;
    scalar inverse;
    order_mul(ring, &sum, &signature->r, secret);
    order_add(ring, &sum, &sum, e);
    order_inv(ring, &inverse, nonce);
    order_mul(ring, &signature->s, &sum, &inverse);
    return order_is_unit(ring, &signature->r) && order_is_unit(ring, &signature->s);
}

/* v = x((e / s) base + (r / s) public key), as two separate multiplications. */
bool ecdsa_verify(const ec_curve *c, const order_ring *ring, scalar *v,
                  const ecdsa_signature *signature, const ec_point *public_key, const scalar *e)
{
    if (!order_is_unit(ring, &signature->r) || !order_is_unit(ring, &signature->s)) {
        *v = (scalar){{0}};
        return false;
    }
    scalar inverse;
    scalar u;
    ec_point sum;
    ec_point term;
    order_inv(ring, &inverse, &signature->s);
    order_mul(ring, &u, e, &inverse);
    ec_mul(c, &sum, &u, &c->base);
    order_mul(ring, &u, &signature->r, &inverse);
    ec_mul(c, &term, &u, public_key);
    ec_add(c, &sum, &sum, &term);
    x_modulo_order(c, v, &sum); /* 0 at infinity, which r is not */
    return scalar_compare(v, &signature->r) == 0;
}

void elgamal_encrypt(const ec_curve *c, elgamal_ciphertext *ciphertext, const ec_point *public_key,
                     const scalar *nonce, const ec_point *message)
{
    ec_point point;
    ec_mul(c, &point, nonce, &c->base);
    ec_compress(c, &ciphertext->hint, &point);
    ec_mul(c, &point, nonce, public_key);
    ec_add(c, &point, &point, message);
    ec_compress(c, &ciphertext->masked, &point);
}

bool elgamal_decrypt(const ec_curve *c, ec_point *message, const scalar *secret,
                     const elgamal_ciphertext *ciphertext)
{
    ec_point mask;
    if (!ec_decompress(c, &mask, &ciphertext->hint) ||
        !ec_decompress(c, message, &ciphertext->masked))
        return false;
    ec_mul(c, &mask, secret, &mask);
    ec_negate(c, &mask, &mask);
    ec_add(c, message, message, &mask);
    return true;
}
