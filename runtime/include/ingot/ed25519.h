/* Ed25519 from libsodium, as the `verify` function of a public key, for C and C++. A program that
 * uses it links ingot::sodium, or any other build of libsodium. */
#ifndef INGOT_ED25519_H
#define INGOT_ED25519_H

/* NOLINTBEGIN(modernize-*) */
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As in <sodium.h>. It uses no heap, and needs no call of `sodium_init`. */
int crypto_sign_ed25519_verify_detached(const unsigned char* sig, const unsigned char* m,
                                        unsigned long long mlen, const unsigned char* pk);

/* `key` points to the 32 bytes that `ingot pubkey` writes. */
static inline bool ingot_ed25519_verify(const void* key, const void* message, size_t size,
                                        const void* signature) {
  return crypto_sign_ed25519_verify_detached((const unsigned char*)signature,
                                             (const unsigned char*)message, size,
                                             (const unsigned char*)key) == 0;
}

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */
#endif
