// The positions of the k largest or smallest elements along an axis.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// The positions of the first few elements of the last axis, were it sorted.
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

// The int64 positions of the k largest or smallest elements, best first. Of equals the earlier
// wins.
Value top_k_positions(Value x, std::int64_t axis, std::int64_t k, bool takes_largest = true);

}  // namespace ingot
