// Two key pairs for the tests, and signing with libsodium, which shares no code with `ingot sign`.
#pragma once

#include <ingot/ed25519.h>
#include <ingot/signature.h>

#include <map>
#include <string>

#include "format/trailer.h"
#include "host/bytes.h"

extern "C" int crypto_sign_ed25519_detached(unsigned char* sig, unsigned long long* siglen_p,
                                            const unsigned char* m, unsigned long long mlen,
                                            const unsigned char* sk);

namespace ingot::testing {

inline Bytes from_hex(std::string_view text) {
  Bytes bytes;
  for (; !text.empty(); text.remove_prefix(2))
    bytes.push_back(static_cast<std::byte>(std::stoi(std::string(text.substr(0, 2)), nullptr, 16)));
  return bytes;
}

// Each is a seed and then its public key. They are those of RFC 8032's first two test vectors.
inline const Bytes kOurPair = from_hex(
    "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"
    "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
inline const Bytes kOtherPair = from_hex(
    "4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb"
    "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c");

// Asks libsodium only once for each question, because the power-cut test boots thousands of times.
inline bool verify_once(const void* key, const void* message, std::size_t size,
                        const void* signature) {
  static std::map<std::string, bool> answers;
  const auto text = [](const void* data, std::size_t count) {
    return std::string(static_cast<const char*>(data), count);
  };
  const auto [answer, is_new] =
      answers.try_emplace(text(key, 32) + text(signature, 64) + text(message, size));
  if (is_new) answer->second = ingot_ed25519_verify(key, message, size, signature);
  return answer->second;
}

inline PublicKey key_of(const Bytes& pair, std::uint32_t least_counter = 0) {
  return {verify_once, &pair[32], least_counter};
}

inline Bytes sign(Bytes plan, std::uint32_t counter, const Bytes& pair = kOurPair,
                  std::uint32_t scheme = Trailer::kEd25519) {
  const std::size_t covered = plan.size() + offsetof(Trailer, signature);
  for (const std::byte byte : to_bytes(std::array{Trailer{.scheme = scheme, .counter = counter}}))
    plan.push_back(byte);
  auto* data = reinterpret_cast<unsigned char*>(plan.data());
  crypto_sign_ed25519_detached(data + covered, nullptr, data, covered,
                               reinterpret_cast<const unsigned char*>(pair.data()));
  return plan;
}

}  // namespace ingot::testing
