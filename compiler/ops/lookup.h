// The look-up, which applies any function of one byte through a table of 256 entries. It also
// implements the conversions between int8 and uint8.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Replaces each byte of its input with the entry of `table` at that byte's unsigned value.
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

// Builds a look-up that applies `function` to each element of the int8 or uint8 tensor `x`. The
// values saturate to the range of `result`, which is also int8 or uint8.
Value look_up(Value x, Type result, const std::function<std::int64_t(std::int32_t)>& function);

// Applies `function` to each element of the int8 tensor `x` and gives int32, by gathering from a
// table of 256 entries.
Value look_up_wide(Value x, const std::function<std::int32_t(std::int32_t)>& function);

// `as_signed` converts uint8 to int8 by subtracting 128, and likewise uint16 to int16.
// `as_unsigned` converts back. The zero points shift too, so the result represents the same real
// numbers. Other types are unchanged.
TensorType as_signed(TensorType type);

Value as_signed(Value x);

Value as_unsigned(Value x);

// The first throws unless `x` is int8, and the second unless it is int8 or int16.
void require_int8(Value x);
void require_quantized(Value x);

}  // namespace ingot
