// Implements keys and signatures with OpenSSL's libcrypto.
#include "tools/files/key_file.h"

#include <openssl/decoder.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include <cstring>

#include "format/header.h"
#include "format/trailer.h"
#include "host/error.h"
#include "host/os/file.h"
#include "host/os/held_signals.h"
#include "host/os/protection.h"

namespace ingot::tools {
namespace {

template <typename T, auto kFree>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(kFree), kFree>>;
using Bio = Owned<BIO, BIO_free>;
using Digest = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;

const unsigned char* octets(const void* data) { return static_cast<const unsigned char*>(data); }
unsigned char* octets(void* data) { return static_cast<unsigned char*>(data); }

void require_of_openssl(bool succeeded, std::string_view task) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  fail("OpenSSL cannot {}: {}", task, reason != nullptr ? reason : "it gives no reason");
}

// Returns the first key in `file`, or null. `needs_passphrase` tells whether one was asked for.
EVP_PKEY* decode_key(const Bytes& file, bool& needs_passphrase) {
  EVP_PKEY* key = nullptr;
  const Owned<OSSL_DECODER_CTX, OSSL_DECODER_CTX_free> decoder(
      OSSL_DECODER_CTX_new_for_pkey(&key, nullptr, nullptr, nullptr, 0, nullptr, nullptr));
  require_of_openssl(decoder != nullptr, "read keys");
  const auto ask = [](char* passphrase, int size, int is_writing, void* was_asked) {
    *static_cast<bool*>(was_asked) = true;
    return PEM_def_callback(passphrase, size, is_writing, nullptr);
  };
  OSSL_DECODER_CTX_set_pem_password_cb(decoder.get(), ask, &needs_passphrase);
  const unsigned char* data = octets(file.data());
  std::size_t size = file.size();
  if (size != 0) OSSL_DECODER_from_data(decoder.get(), &data, &size);
  return key;
}

std::span<const std::byte> contents_of(const Bio& memory) {
  char* text = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(memory.get(), &text));
  return std::as_bytes(std::span(text, size));
}

bool verify_with_openssl(const void* key, const void* message, std::size_t size,
                         const void* signature) {
  const Digest digest(EVP_MD_CTX_new());
  EVP_PKEY* own = *static_cast<EVP_PKEY* const*>(key);
  require_of_openssl(
      digest && EVP_DigestVerifyInit(digest.get(), nullptr, nullptr, nullptr, own) == 1, "verify");
  return EVP_DigestVerify(digest.get(), octets(signature), sizeof Trailer::signature,
                          octets(message), size) == 1;
}

}  // namespace

Key::Key(EVP_PKEY* key) : key_(key, EVP_PKEY_free) {}

Key Key::generate() {
  Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"));
  require_of_openssl(key.key_ != nullptr, "make a key");
  return key;
}

Key Key::read(const std::filesystem::path& path) {
  bool needs_passphrase = false;
  Key key(decode_key(read_file(path), needs_passphrase));
  require(key.key_ || !needs_passphrase, "cannot decrypt {}: the passphrase is wrong or missing",
          path.string());
  require(key.key_ != nullptr,
          "{} holds no key in OpenSSL's PEM or DER format; `ingot keygen` makes one",
          path.string());
  require(EVP_PKEY_is_a(key.key_.get(), "ED25519") == 1,
          "{} holds a key of type {}, and plans are signed with Ed25519; `ingot keygen` makes such "
          "a key",
          path.string(), EVP_PKEY_get0_type_name(key.key_.get()));
  return key;
}

bool Key::is_private() const {
  // OpenSSL 3.0 gives a size for a private key that is absent, so the key itself must be asked for.
  std::array<unsigned char, 32> secret{};
  std::size_t size = secret.size();
  const bool is_there = EVP_PKEY_get_raw_private_key(key_.get(), secret.data(), &size) == 1;
  OPENSSL_cleanse(secret.data(), secret.size());
  return is_there;
}

Key Key::from_public_bytes(std::span<const std::byte> bytes) {
  Key key(EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr,
                                      reinterpret_cast<const unsigned char*>(bytes.data()),
                                      bytes.size()));
  require_of_openssl(key.key_ != nullptr, "read a public key");
  return key;
}

Bytes Key::public_bytes() const {
  Bytes bytes(kPublicBytes);
  std::size_t size = bytes.size();
  require_of_openssl(EVP_PKEY_get_raw_public_key(key_.get(), octets(bytes.data()), &size) == 1,
                     "give the public key");
  return bytes;
}

Bytes Key::public_pem() const {
  const Bio memory(BIO_new(BIO_s_mem()));
  require_of_openssl(memory && PEM_write_bio_PUBKEY(memory.get(), key_.get()) == 1,
                     "write the public key");
  return to_bytes(contents_of(memory));
}

void Key::write_private(const std::filesystem::path& path) const {
  const Bio memory(BIO_new(BIO_s_secmem()));  // OpenSSL wipes this when it is freed.
  require_of_openssl(memory && PEM_write_bio_PrivateKey(memory.get(), key_.get(), nullptr, nullptr,
                                                        0, nullptr, nullptr) == 1,
                     "write the private key");
  const HeldSignals held;
  write_private_file(path, contents_of(memory));
}

Bytes Key::sign(std::span<const std::byte> plan, std::uint32_t counter) const {
  const Trailer trailer{.counter = counter};
  Bytes file = to_bytes(plan);
  file.resize(plan.size() + sizeof trailer);
  std::memcpy(&file[plan.size()], &trailer, sizeof trailer);
  const std::size_t covered = plan.size() + offsetof(Trailer, signature);
  std::size_t size = trailer.signature.size();
  const Digest digest(EVP_MD_CTX_new());
  require_of_openssl(
      digest && EVP_DigestSignInit(digest.get(), nullptr, nullptr, nullptr, key_.get()) == 1 &&
          EVP_DigestSign(digest.get(), octets(&file[covered]), &size, octets(file.data()),
                         covered) == 1,
      "sign");
  return file;
}

Result<SignedPlan> Key::check(std::span<const std::byte> bytes) const {
  EVP_PKEY* const key = key_.get();
  return PublicKey(verify_with_openssl, static_cast<const void*>(&key)).check(bytes);
}

Bytes trailer_of(std::span<const std::byte> file) {
  const std::span<const std::byte> rest = file.subspan(read_header(file.data()).plan_bytes);
  return read_trailer(rest) ? to_bytes(rest.first(sizeof(Trailer))) : Bytes();
}

}  // namespace ingot::tools
