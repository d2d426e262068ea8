// The trailer that `ingot sign` puts after a plan's last byte. docs/signing.md specifies it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

namespace ingot {

// The signature covers the whole plan and the fields that come before `signature`. Deployed devices
// hold trailers in flash, so the layout must never change.
struct Trailer {
  static constexpr std::array<char, 4> kIdentifier{'I', 'N', 'G', 'A'};
  static constexpr std::uint32_t kEd25519 = 1;

  std::array<char, 4> identifier = kIdentifier;
  std::uint32_t scheme = kEd25519;
  std::uint32_t counter = 0;
  std::uint32_t reserved = 0;
  std::array<std::byte, 64> signature{};
};
static_assert(sizeof(Trailer) == 80);

// Returns the trailer that is at the start of `bytes`, if there is one.
inline std::optional<Trailer> read_trailer(std::span<const std::byte> bytes) {
  Trailer trailer;
  if (bytes.size() < sizeof trailer) return std::nullopt;
  std::memcpy(&trailer, bytes.data(), sizeof trailer);
  return trailer.identifier == Trailer::kIdentifier ? std::optional(trailer) : std::nullopt;
}

}  // namespace ingot
