// Ed25519 keys in OpenSSL's file formats, and the signatures that they make. OpenSSL does the work.
#pragma once

#include <ingot/signature.h>

#include <filesystem>
#include <memory>

#include "host/bytes.h"

struct evp_pkey_st;

namespace ingot::tools {

// A private key, or only a public one.
class Key {
 public:
  static Key generate();
  // Reads a PEM or DER file, and asks on the terminal for the passphrase of an encrypted one.
  // Throws if the file holds no Ed25519 key.
  static Key read(const std::filesystem::path& path);
  static Key from_public_bytes(std::span<const std::byte> bytes);

  static constexpr std::size_t kPublicBytes = 32;

  bool is_private() const;
  // Returns the 32 bytes of the public key.
  Bytes public_bytes() const;
  // Returns the public key as a PEM file.
  Bytes public_pem() const;
  // Writes the private key as a new PEM file, which at no moment anyone but its owner can read.
  // Throws if the file exists, or if its file system cannot keep it private.
  void write_private(const std::filesystem::path& path) const;

  // Returns `plan`, which must have no trailer, followed by its trailer.
  Bytes sign(std::span<const std::byte> plan, std::uint32_t counter) const;
  // Checks a plan as a device with this key would.
  Result<SignedPlan> check(std::span<const std::byte> bytes) const;

 private:
  explicit Key(evp_pkey_st* key);

  std::shared_ptr<evp_pkey_st> key_;
};

// Returns the trailer that follows the plan in `file`, or nothing if the plan is not signed. `file`
// must start with a plan that opens.
Bytes trailer_of(std::span<const std::byte> file);

}  // namespace ingot::tools
