// Bilinear resizing of images. Nearest-neighbour resizing is a gather instead.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {

// Where one output row or column samples the input: at the fraction `weight` of the way from input
// position `low` to input position `high`.
struct Blend {
  std::int64_t low;
  std::int64_t high;
  float weight;

  bool operator==(const Blend&) const = default;
};

namespace op {

// Resizes an image [batch, rows, columns, channels] bilinearly. `rows` and `columns` have one entry
// for each output row and column. See kernels/resize/resize.fbs.
struct Resize {
  enum class Rounding : std::uint8_t { kFixedPoint, kHalfUp, kHalfEven };
  // The arithmetic for an int8 image. `kFixedPoint` is TensorFlow Lite's all-integer form. The
  // other roundings blend in float, multiply by `scale` and then round.
  struct Integer {
    Rounding rounding;
    std::int32_t input_zero_point = 0;
    std::int32_t output_zero_point = 0;
    float scale = 1;
    bool operator==(const Integer&) const = default;
  };

  std::vector<Blend> rows;
  std::vector<Blend> columns;
  std::optional<Integer> integer;

  static constexpr std::string_view kName = "resize";
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::size_t table_entries() const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value to_integer(const Node& node, const IntegerResult& result) const;
  bool operator==(const Resize&) const = default;
};

}  // namespace op

// Builds a bilinear resize of the images `x`. The tables in `resize` set the size of the result.
Value resize(Value x, op::Resize resize);

}  // namespace ingot
