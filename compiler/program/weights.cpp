// Chooses weight layouts, repacks matrices, and folds zero points into biases.
#include "compiler/program/weights.h"

#include <algorithm>
#include <cstring>

namespace ingot {
namespace {

std::size_t matrix_bytes(const Matrices& matrices, const Layout& layout) {
  return layout.elements(matrices.n).value() * element_bytes(matrices.type);
}

}  // namespace

Layout float_panels(const Target& target, std::uint32_t k) {
  return {k, target.float32_panel_width};
}

Layout float_layout(const Target& target, std::uint32_t k, std::uint32_t n) {
  // With very few columns most SIMD lanes would be idle, so each column is stored contiguously and
  // the kernel uses dot products.
  return n < 4 && k >= 16 ? Layout{k, 1} : float_panels(target, k);
}

bool is_symmetric(const Matrices& weights) {
  return !weights.bytes.empty() && std::ranges::count(weights.bytes, std::byte{0x80}) == 0;
}

Bytes pack(const Matrices& from, const Layout& to) {
  const std::size_t size = element_bytes(from.type);
  const std::size_t count = from.bytes.size() / matrix_bytes(from, from.layout);
  Bytes packed(count * matrix_bytes(from, to));
  for (std::size_t matrix = 0; matrix < count; ++matrix) {
    for (std::uint32_t n = 0; n < from.n; ++n) {
      const std::byte* source =
          &from.bytes[matrix * matrix_bytes(from, from.layout) + from.layout.column(n) * size];
      std::byte* column = &packed[matrix * matrix_bytes(from, to) + to.column(n) * size];
      for (std::uint32_t k = 0; k < to.rows; ++k)
        std::memcpy(column + to.row(k) * size, source + from.layout.row(k) * size, size);
    }
  }
  return packed;
}

std::vector<std::int32_t> bias_less_zero_point(const Matrices& weights, Value bias,
                                               const IntegerArithmetic& integer) {
  const std::size_t columns =
      weights.bytes.size() / matrix_bytes(weights, weights.layout) * weights.n;
  std::vector<std::int32_t> folded = bias != nullptr ? bias->tensor().to_vector<std::int32_t>()
                                                     : std::vector<std::int32_t>(columns);
  for (std::size_t i = 0; i < columns; ++i) {
    const std::size_t matrix = i / weights.n * matrix_bytes(weights, weights.layout);
    const std::byte* column =
        &weights.bytes[matrix + weights.layout.column(static_cast<std::uint32_t>(i % weights.n))];
    std::int64_t sum = 0;
    for (std::uint32_t k = 0; k < weights.layout.rows; ++k)
      sum += static_cast<std::int8_t>(column[weights.layout.row(k)]) - integer.weight_zero_point;
    // The result wraps on overflow, as the kernel's int32 accumulator does.
    folded[i] = static_cast<std::int32_t>(folded[i] - sum * integer.input_zero_point);
  }
  return folded;
}

}  // namespace ingot
