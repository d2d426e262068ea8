// A function of one byte as a table of 256 entries, and the shifts between int8 and uint8.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Any function of a byte.
struct Lookup {
  std::vector<std::uint8_t> table;

  static constexpr std::string_view kName = "lookup";
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  Value simplify(const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value before_transpose(const Transposed& input) const;
  bool trace_source(const Node& node, Source& source) const;
  bool operator==(const Lookup&) const = default;
};

}  // namespace op

// `function` of each element of an int8 or uint8 tensor, held to the range of `result`.
Value look_up(Value x, Type result, const std::function<std::int64_t(std::int32_t)>& function);

// The same from int8 to int32.
Value look_up_wide(Value x, const std::function<std::int32_t(std::int32_t)>& function);

// From uint8 to the int8 that is 128 less, and back. The zero points move too, so the result stands
// for the same real numbers. Any other type is left as it is.
TensorType as_signed(TensorType type);

Value as_signed(Value x);

Value as_unsigned(Value x);

// Throws unless `x` is int8, which is the only type that the quantised kernels take.
void require_int8(Value x);

}  // namespace ingot
