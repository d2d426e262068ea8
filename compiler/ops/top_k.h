// Top-k, which finds the positions of the k largest or smallest elements along an axis.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Gives the int64 positions of the k largest or smallest elements along the last axis of its input,
// best first. k is the extent of the result's last axis.
struct TopK {
  bool takes_largest = true;

  static constexpr std::string_view kName = "top_k";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const TopK&) const = default;
};

}  // namespace op

// Returns the int64 positions of the `k` largest or smallest elements along `axis`, best first.
// Among equal elements, the earlier comes first.
Value top_k_positions(Value x, std::int64_t axis, std::int64_t k, bool takes_largest = true);

}  // namespace ingot
