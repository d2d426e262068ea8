// Embedding bags, which look up groups of rows in a table and reduce each group to its sum, mean or
// maximum.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Reduces each bag of table rows with `function`. Inputs: a table [rows, width], a list of row
// indices, the offset in that list at which each bag starts, and optionally a weight for each
// index. The result is float32 [bags, width]. If there is one more offset than there are bags, it
// marks the end of the last bag. See kernels/gather/bags.fbs.
struct Bags {
  Function function;  // fn::kSum, kMean or kMax.
  // An index with this value is left out of its bag.
  std::optional<std::int64_t> padding_index;
  float empty = 0;  // The value of each result element for a bag with no rows.

  static constexpr std::string_view kName = "bags";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  bool note_use(const Node& node, std::size_t input, InputUse& use) const;
  bool operator==(const Bags&) const = default;
};

}  // namespace op

// Builds an `op::Bags` with `count` bags, which gives one float32 row for each. `weights` may be
// null.
Value gather_bags(Value table, Value indices, Value offsets, Value weights, std::int64_t count,
                  const op::Bags& bags);

}  // namespace ingot
