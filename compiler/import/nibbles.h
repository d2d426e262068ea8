// Reads the 4-bit integers of ONNX and TFLite, which both store the first of two in a byte's low
// bits.
#pragma once

#include "host/error.h"
#include "host/tensor.h"

namespace ingot {

// Returns a byte for each of the `count` integers in `pairs`.
inline Bytes unpack_nibbles(std::span<const std::byte> pairs, std::int64_t count, bool is_signed) {
  require(std::ssize(pairs) == (count + 1) / 2, "it has {} bytes of data for {} elements of 4 bits",
          pairs.size(), count);
  Bytes bytes(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const int nibble = std::to_integer<int>(pairs[i / 2]) >> (i % 2 * 4) & 15;
    bytes[i] = static_cast<std::byte>(is_signed && nibble >= 8 ? nibble - 16 : nibble);
  }
  return bytes;
}

}  // namespace ingot
