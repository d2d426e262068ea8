// `PublicKey`, with which a plan store accepts only the plans that `ingot sign` has signed.
//
//   constexpr ingot::PublicKey key(ingot_ed25519_verify, release_key);
//   ingot::SlotStore store(flash, slot_a, slot_b, &key);
//
// The runtime has no cryptography. <ingot/ed25519.h> takes it from libsodium, and a chip's own can
// take its place. docs/signing.md is the manual.
#pragma once

#include <ingot/status.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace ingot {

// The number of bytes that signing adds to a plan.
inline constexpr std::size_t kTrailerBytes = 80;

// A plan whose signature has been verified.
struct SignedPlan {
  std::span<const std::byte> bytes;  // The plan and its trailer, which `Plan::open` ignores.
  std::uint32_t counter = 0;         // Its security counter.
};

class PublicKey {
 public:
  // Returns true only if the 64 bytes at `signature` are the Ed25519 signature (RFC 8032), by
  // `key`, of the `size` bytes at `message`. `message` lies where the plan does, often in flash.
  using Verify = bool (*)(const void* key, const void* message, std::size_t size,
                          const void* signature);

  // `key` is whatever `verify` needs, and must outlive this object. A plan whose security counter
  // is below `least_counter` is refused, whatever a store holds.
  constexpr PublicKey(Verify verify, const void* key, std::uint32_t least_counter = 0)
      : verify_(verify), key_(key), least_counter_(least_counter) {}

  std::uint32_t least_counter() const { return least_counter_; }

  // Checks that `bytes` start with a plan that this key has signed, and that its counter is at
  // least both `least_counter` and the key's. Of the plan, only the length is interpreted.
  Result<SignedPlan> check(std::span<const std::byte> bytes,
                           std::uint32_t least_counter = 0) const {
    return check_(*this, bytes, least_counter);
  }

 private:
  static Result<SignedPlan> check_trailer(const PublicKey& key, std::span<const std::byte> bytes,
                                          std::uint32_t least_counter);

  // Stores call through this pointer, so only firmware that makes a key links the code.
  decltype(&check_trailer) check_ = check_trailer;
  Verify verify_;
  const void* key_;
  std::uint32_t least_counter_;
};

}  // namespace ingot
