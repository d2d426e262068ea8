// Turns float32 weights into float16, or into integers with a scale for each block of a channel.
#pragma once

#include <optional>
#include <vector>

#include "compiler/ir/graph.h"
#include "kernels/coded/matrix.h"

namespace ingot {

// A constant float32 matrix with `depth` weights for each of its `channels`.
struct Filters {
  Value weights;
  std::uint32_t depth;
  std::uint32_t channels;
  bool has_channels_last;

  // Returns the weights of the matmul or convolution `product`, or nothing unless they are one
  // constant float32 matrix.
  static std::optional<Filters> of(const Node& product);
  float at(std::size_t k, std::size_t channel) const;
};

struct WeightCodes {
  fb::WeightCode code;
  std::uint32_t depth;
  std::uint32_t channels;
  std::uint32_t block;
  std::vector<std::int16_t> codes;       // [channels][depth]: integers, or the bits of float16.
  std::vector<float> scales;             // [blocks][channels], or empty for float16.
  std::vector<std::int8_t> zero_points;  // Likewise, or empty if all are zero.
  bool is_exact = true;

  std::size_t bytes() const;
  // Returns the codes as `matrices` matrices, in the layout of kernels/coded/coded.fbs.
  Bytes in_panels(std::uint32_t matrices) const;
};

// Returns the smallest of the forms in the model's file that holds `filters` exactly.
std::optional<WeightCodes> find_exact_codes(const Filters& filters);

// Returns the form in which the plan should store `filters`, which follows `--weights` too. Returns
// nothing if they should stay float32.
std::optional<WeightCodes> choose_codes(const Filters& filters);

}  // namespace ingot
