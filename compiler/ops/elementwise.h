// A function applied to each element, and the arithmetic that importers build from it.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"
#include "compiler/ops/functions.h"

namespace ingot {
namespace op {

// Its one to three inputs broadcast as in NumPy.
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

// The inputs have one type. Narrow integers are computed as int32 and cut back, and float16 as
// float32 and rounded.
Value elementwise(const Function& function, Values inputs);

Value add(Value a, Value b);

Value subtract(Value a, Value b);

Value multiply(Value a, Value b);

Value divide(Value a, Value b);

Value negate(Value x);

Value clamp(Value x, Activation bounds);

Value select(Value condition, Value if_true, Value if_false);

Value cast(Value x, Type type);

// The same bits as another type of that size.
Value bit_cast(Value x, Type type);

// `rounding` is fn::kQuantizeEven or fn::kQuantizeAway.
Value quantize(Value x, Type type, const Quantization& quantization, const Function& rounding);

// By the quantisation that `x` carries.
Value dequantize(Value x);

// Casts a type of fewer than four bytes to int32 or float32, and leaves any other as it is.
Value widened(Value x);

}  // namespace ingot
