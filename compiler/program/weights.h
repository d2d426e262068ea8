// Constant weights in the order that the target's kernels read them.
#pragma once

#include <span>
#include <vector>

#include "compiler/ir/graph.h"
#include "host/bytes.h"
#include "host/target.h"
#include "kernels/layout/packing.h"

namespace ingot {

// Matrices of k rows and n columns, one after another.
struct Matrices {
  Type type;
  std::span<const std::byte> bytes;
  std::uint32_t n;
  Layout layout;
};

// The panels in which the target's micro-kernels read float32 weights of k rows.
Layout float_panels(const Target& target, std::uint32_t k);
// The same for a matmul, unless its n columns are too few to fill the lanes.
Layout float_layout(const Target& target, std::uint32_t k, std::uint32_t n);

Bytes pack(const Matrices& from, const Layout& to);

// For int8 weights: a constant bias, which may be null, less what the input's zero point adds to
// the sum of each column of each matrix.
std::vector<std::int32_t> bias_less_zero_point(const Matrices& weights, Value bias,
                                               const IntegerArithmetic& integer);

// Whether they are constant int8, and none is -128.
bool is_symmetric(const Matrices& weights);

}  // namespace ingot
