// Bucketize, which maps each value to its bucket: the number of sorted boundaries below the value.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Finds the bucket of each value. Inputs: the values, and a constant sorted list of boundaries of
// the same type. The result has an integer bucket for each value.
struct Bucketize {
  // Whether a value that equals a boundary goes into the bucket above that boundary.
  bool ties_go_up = false;
  std::uint32_t nan_bucket = 0;  // The bucket of a NaN.

  static constexpr std::string_view kName = "bucketize";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool note_use(const Node& node, std::size_t input, InputUse& use) const;
  bool operator==(const Bucketize&) const = default;
};

}  // namespace op

// Throws unless `boundaries` is in ascending order and contains no NaN.
void check_boundaries(const Tensor& boundaries);

// Builds an `op::Bucketize` whose buckets have the element type `result`, int32 or int64.
Value bucketize(Value x, Value boundaries, op::Bucketize options, Type result);

}  // namespace ingot
