// Elementwise operations, and the builders for arithmetic, selection, casts and quantisation.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"
#include "compiler/ops/functions.h"

namespace ingot {
namespace op {

// Applies `function` to each element of its one to three inputs, which broadcast as in NumPy.
struct Elementwise {
  Function function;

  static constexpr std::string_view kName = "elementwise";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value before_transpose(const Transposed& input) const;
  Value to_integer(const Node& node, const IntegerResult& result) const;
  bool note_use(const Node& node, std::size_t input, InputUse& use) const;
  const Function* elementwise_function() const { return &function; }
  bool operator==(const Elementwise&) const = default;
};

}  // namespace op

// Applies `function` to `inputs`, which must all have the same element type. If that type has no
// kernel, narrow integers are computed as int32 and truncated back, and float16 is computed as
// float32 and rounded back.
Value elementwise(const Function& function, Values inputs);

Value add(Value a, Value b);

Value subtract(Value a, Value b);

Value multiply(Value a, Value b);

Value divide(Value a, Value b);

Value negate(Value x);

Value clamp(Value x, Activation bounds);

Value select(Value condition, Value if_true, Value if_false);

Value cast(Value x, Type type);
// Casts `x` to float32. If it is a narrow constant, layers that take it as weights may store it
// narrow.
Value widen_weights(Value x);
// Casts the float32 `x` to float16, such that a later cast back to float32 gives `x` itself.
Value pretend_half(Value x);
// Casts a float32 `x` that is known to hold whole numbers. A later cast back to float32 is free.
Value whole_numbers_to_int32(Value x);

// Reinterprets the bits of each element of `x` as `type`, which must have the same size.
Value bit_cast(Value x, Type type);

// Quantises the float32 `x` to `type`. `rounding` says how ties round: `fn::kQuantizeEven` to even,
// or `fn::kQuantizeAway` away from zero.
Value quantize(Value x, Type type, const Quantization& quantization, const Function& rounding);

// Converts `x` to float32, using the scales and zero points in its type.
Value dequantize(Value x);
// These convert between float32 and int8 with a float32 scale and an int32 zero point that a run
// may compute. Ties round to even.
Value quantize(Value x, Value scale, Value zero_point);
Value dequantize(Value x, Value scale, Value zero_point);

// Casts `x` to int32 or float32 if its elements are smaller than four bytes. Otherwise returns `x`.
Value widened(Value x);

}  // namespace ingot
