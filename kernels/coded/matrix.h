// Where each coded weight is, as coded.fbs describes it. The compiler writes by these rules too.
#pragma once

#include <ingot/kernel.h>

#include <bit>
#include <cstring>

#include "kernels/coded/coded_generated.h"
#include "kernels/layout/packing.h"

namespace ingot::kernels::coded {

inline constexpr std::uint32_t kPanel = 16;
// The inner loops load whole vectors, also from a narrow last panel.
inline constexpr std::uint32_t kSpareBytes = 32;

// Converts a finite float16, with no float arithmetic unless it is subnormal.
inline float from_half(std::uint32_t bits) {
  const std::uint32_t size = bits & 0x7FFF;
  const std::uint32_t wide = size < 0x400
                                 ? std::bit_cast<std::uint32_t>(static_cast<float>(size) * 0x1p-24F)
                                 : (size << 13) + (112U << 23);
  return std::bit_cast<float>(wide | (bits & 0x8000) << 16);
}

// The layout of one matrix of a float32 product.
struct MatrixShape {
  fb::WeightCode code;
  std::uint32_t rows;
  std::uint32_t columns;

  constexpr std::uint32_t code_bytes() const { return code == fb::WeightCode::Float16 ? 2 : 1; }
  // The rows that share a byte are one line.
  constexpr std::uint32_t line_of(std::uint32_t row) const {
    return code == fb::WeightCode::Int4 ? row / 2 : row;
  }
  constexpr std::size_t column_bytes() const {
    return std::size_t{line_of(rows - 1) + 1} * code_bytes();
  }
  // Returns the distance between the lines of the panel that holds `column`.
  constexpr std::size_t line_bytes(std::uint32_t column) const {
    return std::size_t{std::min(kPanel, columns - column / kPanel * kPanel)} * code_bytes();
  }
  constexpr std::size_t offset(std::uint32_t row, std::uint32_t column) const {
    return column / kPanel * kPanel * column_bytes() + line_of(row) * line_bytes(column) +
           std::size_t{column % kPanel} * code_bytes();
  }
};

struct Matrix : MatrixShape {
  const std::int8_t* codes;
  // These start at the matrix's first column, and have `channels` entries for each block.
  const float* scales;
  const std::int8_t* zero_points;  // May be null.
  std::uint32_t channels;
  std::uint32_t block;

  float at(std::uint32_t row, std::uint32_t column) const {
    const std::int8_t* const stored = codes + offset(row, column);
    if (code == fb::WeightCode::Float16) {
      std::uint16_t bits = 0;
      std::memcpy(&bits, stored, sizeof bits);
      return from_half(bits);
    }
    std::int32_t q = *stored;  // NOLINT(bugprone-signed-char-misuse)
    if (code == fb::WeightCode::Int4) q = (row % 2 == 0 ? q << 28 : q << 24) >> 28;
    const std::size_t index = std::size_t{row / block} * channels + column;
    return static_cast<float>(q - (zero_points != nullptr ? zero_points[index] : 0)) *
           scales[index];
  }
};

// The order of the int4 weights of an int8 product.
struct Nibbles {
  static constexpr std::uint32_t kMatrixMultiple = 32;
  std::uint32_t run;

  static constexpr Nibbles of(const Layout& layout) {
    return {layout.width << layout.depth_log2 >= 32 ? 16U : 4U};
  }
  static constexpr std::size_t bytes_for(std::size_t weights) {
    return round_up<std::size_t>(weights, kMatrixMultiple) / 2;
  }
  constexpr std::size_t byte_of(std::size_t index) const {
    return (index & ~std::size_t{2 * run - 1}) / 2 + (index & (run - 1));
  }
  constexpr bool is_high(std::size_t index) const { return (index & run) != 0; }

  std::int32_t at(const std::int8_t* codes, std::size_t index) const {
    return std::int32_t{codes[byte_of(index)]} << (is_high(index) ? 24 : 28) >> 28;
  }
};

}  // namespace ingot::kernels::coded
