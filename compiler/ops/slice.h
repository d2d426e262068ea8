// The strided slice, which also broadcasts.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Position i on each axis comes from position start + i * step. A step of zero broadcasts.
struct Slice {
  Shape starts;
  Shape steps;

  static constexpr std::string_view kName = "slice";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  Value simplify(const Node& node) const;
  bool is_worth_folding(const Node& node) const;
  std::size_t hash() const;
  std::size_t picked_inputs(const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value before_transpose(const Transposed& input) const;
  bool operator==(const Slice&) const = default;
};

}  // namespace op

// `count` positions on one axis.
Value slice(Value x, std::size_t axis, std::int64_t start, std::int64_t count,
            std::int64_t step = 1);

// As Python's x[start:stop:step] on one axis.
Value slice_between(Value x, std::size_t axis, std::int64_t start, std::int64_t stop,
                    std::int64_t step);

Values split(Value x, std::int64_t axis, const Shape& sizes);

Value broadcast_to(Value x, const Shape& shape);

Value tile(Value x, const Shape& repeats);

}  // namespace ingot
