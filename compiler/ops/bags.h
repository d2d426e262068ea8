// Embedding bags: the sum, mean or maximum of each group of a table's rows.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Inputs: a table [rows, width], indices, offsets, and optionally a weight for each index; see
// kernels/gather/bags.fbs. An offset more than the result has rows ends the last bag.
struct Bags {
  Function function;  // fn::kSum, kMean or kMax.
  std::optional<std::int64_t> padding_index;
  float empty = 0;

  static constexpr std::string_view kName = "bags";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  bool note_use(const Node& node, std::size_t input, InputUse& use) const;
  bool operator==(const Bags&) const = default;
};

}  // namespace op

// A float32 row for each of `count` bags. The weights may be null.
Value gather_bags(Value table, Value indices, Value offsets, Value weights, std::int64_t count,
                  const op::Bags& bags);

}  // namespace ingot
