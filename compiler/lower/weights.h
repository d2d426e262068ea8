// Constant weights in the order that the target's kernels read them.
#pragma once

#include <span>
#include <vector>

#include "compiler/bytes.h"
#include "compiler/graph/graph.h"
#include "compiler/target.h"
#include "kernels/common/packing.h"

namespace ingot {

// Matrices of k rows and n columns, one after another.
struct Matrices {
  Type type;
  std::span<const std::byte> bytes;
  std::uint32_t n;
  Layout layout;
};

// The target's packing for weights of k rows: the panels that its micro-kernels read.
Layout panel_layout(const Target& target, Type type, std::uint32_t k);
// The same, unless n columns are too few for that to pay in a matmul.
Layout choose_layout(const Target& target, Type type, std::uint32_t k, std::uint32_t n);

Bytes pack(const Matrices& from, const Layout& to);

// For int8 weights: a constant bias, which may be null, less what the input's zero point adds to
// the sum of each column of each matrix.
std::vector<std::int32_t> bias_less_zero_point(const Matrices& weights, Value bias,
                                               const IntegerArithmetic& integer);

// Whether they are constant int8, and none is -128.
bool is_symmetric(const Matrices& weights);

}  // namespace ingot
