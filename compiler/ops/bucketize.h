// Counts the sorted boundaries that lie below each value.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Inputs: values, sorted constant boundaries of the same type.
struct Bucketize {
  bool ties_go_up = false;
  std::uint32_t nan_bucket = 0;

  static constexpr std::string_view kName = "bucketize";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool note_use(const Node& node, std::size_t input, InputUse& use) const;
  bool operator==(const Bucketize&) const = default;
};

}  // namespace op

// Throws unless they are sorted and none is NaN.
void check_boundaries(const Tensor& boundaries);

Value bucketize(Value x, Value boundaries, op::Bucketize options, Type result);

}  // namespace ingot
