// Packs constant weights into the layout that the target's kernels read.
#pragma once

#include <span>
#include <vector>

#include "compiler/ir/graph.h"
#include "host/bytes.h"
#include "host/target.h"
#include "kernels/layout/packing.h"

namespace ingot {

// A view of consecutive weight matrices, each with `layout.rows` rows and `n` columns.
struct Matrices {
  Type type;
  std::span<const std::byte> bytes;
  std::uint32_t n;
  Layout layout;
};

// Returns the panel layout in which the target's micro-kernels read float32 weights with `k` rows.
Layout float_panels(const Target& target, std::uint32_t k);
// Returns the layout for a matmul's float32 weights of `k` x `n`. That is normally `float_panels`,
// but contiguous columns if `n` is too small to fill the SIMD lanes.
Layout float_layout(const Target& target, std::uint32_t k, std::uint32_t n);

Bytes pack(const Matrices& from, const Layout& to);

// Folds the input's zero point into the bias of an int8 product. For each column of each matrix,
// returns bias - input_zero_point * sum(weight - weight_zero_point). `bias` must be a constant, or
// null for zeros.
std::vector<std::int32_t> bias_less_zero_point(const Matrices& weights, Value bias,
                                               const IntegerArithmetic& integer);

// Returns whether the int8 `weights` are constant and none of them is -128.
bool is_symmetric(const Matrices& weights);

}  // namespace ingot
