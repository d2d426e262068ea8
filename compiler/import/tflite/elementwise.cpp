// Imports TFLite's elementwise arithmetic, comparison, cast and select operators.
#include <algorithm>
#include <cmath>
#include <numbers>
#include "compiler/import/tflite/quantized.h"
#include "compiler/import/tflite/tables.h"
#include "host/exact_math.h"

namespace ingot::tflite {
namespace {

template <const Function& kFunction>
Outputs unary(const Call& call) {
  return elementwise(kFunction, {unquantized(call[0])});
}

template <const Function& kFunction>
Outputs binary(const Call& call) {
  return elementwise(kFunction, {unquantized(call[0]), unquantized(call[1])});
}

float scale_exponent(const TensorType& type) {
  return static_cast<float>(exact::log2(scale_of(type).scale));
}

bool has_scales_of_two(const Call& call) {
  return std::ranges::all_of(
      std::array{call[0]->type, call[1]->type, call.output()}, [](const TensorType& type) {
        return type.element == Type::kInt16 && type.quantization &&
               std::abs(scale_exponent(type) - std::round(scale_exponent(type))) < 1e-3F;
      });
}

// If all the scales of an int16 sum are powers of two, TensorFlow Lite rounds each term on its own.
Value shifted_sum(const Call& call, const Function& function, Activation bounds) {
  const auto term = [&](Value x) {
    const auto shift = static_cast<std::int32_t>(std::llround(scale_exponent(x->type)) -
                                                 std::llround(scale_exponent(call.output())));
    symmetric_scale(x);
    require(shift <= 0,
            "its scales are powers of two, and its output's is smaller than an input's");
    return shift == 0 ? x : ingot::rescale(x, Type::kInt16, {.factor = {INT32_MAX, shift}});
  };
  return integer_elementwise(term(call[0]), term(call[1]),
                             {function, bounds, {.scales = {0.5, 0.5, 0x1p-14}}});
}

template <const Function& kFunction, typename Table>
Outputs arithmetic(const Call& call) {
  const FusedActivation activation = call.options<Table>().activation;
  if constexpr (requires(typename Table::NativeTableType options) { options.pot_scale_int16; }) {
    if (call.options<Table>().pot_scale_int16 && has_scales_of_two(call))
      return shifted_sum(call, kFunction, bounds_of(activation, call.output()));
  }
  if (call[0]->type.quantization)
    return integer_binary(call, kFunction, bounds_of(activation, call.output()));
  return activate(call, binary<kFunction>(call).values[0], activation);
}

Outputs prelu(const Call& call) {
  return call[0]->type.quantization ? integer_binary(call, fn::kPrelu, {})
                                    : binary<fn::kPrelu>(call);
}

// Imports MAXIMUM or MINIMUM. Like the reference kernels, it compares the stored integers of
// quantised inputs without rescaling them.
template <const Function& kFunction>
Outputs extreme(const Call& call) {
  return elementwise(kFunction, {call[0], call[1]});
}

template <const Function& kFunction, std::size_t kFirst = 0>
Outputs comparison(const Call& call) {
  const auto operand = call[0]->type.quantization ? comparable : unquantized;
  return elementwise(kFunction, {operand(call[kFirst]), operand(call[1 - kFirst])});
}

Outputs add_all(const Call& call) {
  const Values terms = call.inputs();
  const auto& quantization = terms[0]->type.quantization;
  Value sum = nullptr;
  for (Value term : terms) {
    require(term->type.quantization == quantization, "its inputs differ in scale");
    if (quantization) term = subtract_zero_point(term);
    sum = sum != nullptr ? add(sum, term) : term;
  }
  return quantization ? total_in_output(call, sum, std::ssize(terms)) : sum;
}

Value square(Value x) { return multiply(x, x); }

Outputs squared_difference(const Call& call) {
  if (call[0]->type.quantization) return integer_binary(call, fn::kSquaredDifference, {});
  return square(binary<fn::kSub>(call).values[0]);
}

Outputs floor_divide(const Call& call) {
  const Value a = unquantized(call[0]);
  const Value b = unquantized(call[1]);
  const Value rest = elementwise(fn::kMod, {a, b});
  if (!is_float(a->element())) {
    const Value was_down = elementwise(fn::kEqual, {rest, elementwise(fn::kRem, {a, b})});
    return subtract(divide(a, b), cast(elementwise(fn::kNot, {was_down}), a->element()));
  }
  // A float32 quotient may round up to a whole number, so floor(a / b) could be one too high. The
  // result is therefore derived from the remainder, as (a - rest) / b. That formula gives NaN if an
  // operand is infinite, and floor(a / b) is then the fallback.
  const Value whole = elementwise(fn::kRound, {divide(subtract(a, rest), b)});
  return select(elementwise(fn::kEqual, {whole, whole}), whole,
                elementwise(fn::kFloor, {divide(a, b)}));
}

// Imports RIGHT_SHIFT. The shift count is clamped to [0, bits - 1] for a type of that many bits.
Outputs shift_right(const Call& call) {
  const auto bits = static_cast<float>(8 * element_bytes(call[0]->element()));
  return elementwise(fn::kShiftRight,
                     {unquantized(call[0]), clamp(unquantized(call[1]), {0, bits - 1})});
}

// Imports CAST. LiteRT saturates a float to the range of any integer type, and converts NaN to the
// type's highest value. Ingot's cast kernels saturate only to 32 and 64 bits and convert NaN to the
// lowest value, so the input is clamped first.
Outputs convert(const Call& call) {
  const Type type = call.declared_outputs()[0].element;
  Value x = call.declared(0);
  if (x->element() == Type::kFloat16 && type != Type::kFloat16) x = cast(x, Type::kFloat32);
  if (x->element() != Type::kFloat32 || is_float(type) || type == Type::kBool) return cast(x, type);
  const Activation range = type == Type::kInt8     ? Activation{INT8_MIN, INT8_MAX}
                           : type == Type::kUint8  ? Activation{0, UINT8_MAX}
                           : type == Type::kInt16  ? Activation{INT16_MIN, INT16_MAX}
                           : type == Type::kUint16 ? Activation{0, UINT16_MAX}
                                                   : Activation{};
  const Value highest = scalar(x, range.max);
  const Value held = select(elementwise(fn::kLess, {x, highest}), x, highest);
  return cast(clamp(held, {.min = range.min}), type);
}

Outputs dequantize(const Call& call) {
  if (call[0]->element() == Type::kFloat16) return widen_weights(call[0]);
  if (call[0]->is_constant() && call[0]->rank() >= 2)
    call.graph().stored_weights().keeps_inputs_float = true;
  return ingot::dequantize(call[0]);
}

// Imports ATAN2 as the angle in the first quadrant, mirrored by the sign bits of y and x.
Outputs angle(const Call& call) {
  const Value y = unquantized(call[0]);
  const Value x = unquantized(call[1]);
  const auto is_negative = [](Value v) {
    return elementwise(fn::kLess, {bit_cast(v, Type::kInt32), scalar(*v->graph, Type::kInt32, 0)});
  };
  const Value rise = elementwise(fn::kAbs, {y});
  const Value run = elementwise(fn::kAbs, {x});
  // Two zeros or two infinities have no quotient, and count as the slopes 0 and 1.
  const Value slope = select(elementwise(fn::kEqual, {rise, run}), elementwise(fn::kSign, {rise}),
                             divide(rise, run));
  const Value acute = elementwise(fn::kAtan, {slope});
  const Value upper = select(is_negative(x), subtract(scalar(x, std::numbers::pi), acute), acute);
  return select(is_negative(y), negate(upper), upper);
}

// Imports FAKE_QUANT, which rounds to the levels of a range that is first moved to hold zero
// exactly.
Outputs fake_quantize(const Call& call) {
  const auto options = call.options<FakeQuantOptions>();
  require(options.bits >= 2 && options.bits <= 16 && options.min < options.max &&
              std::isfinite(options.max - options.min),
          "it has {} bits for the range from {} to {}", options.bits, options.min, options.max);
  const float levels = static_cast<float>((1 << options.bits) - (options.narrow_range ? 2 : 1));
  const float step = (options.max - options.min) / levels;
  const float zero_point = std::clamp(std::round(-options.min / step), 0.0F, levels);
  const Activation range{-zero_point * step, (levels - zero_point) * step};
  const Value x = unquantized(call[0]);
  const Value steps =
      multiply(subtract(clamp(x, range), scalar(x, range.min)), scalar(x, 1 / step));
  return add(multiply(elementwise(fn::kFloor, {add(steps, scalar(x, 0.5))}), scalar(x, step)),
             scalar(x, range.min));
}

// Imports BITCAST. Between types of different sizes, a last axis holds the parts of one element.
Outputs reinterpret(const Call& call) {
  const Value x = call.declared(0);
  const Type type = call.declared_outputs()[0].element;
  if (element_bytes(type) == element_bytes(x->element())) return bit_cast(x, type);
  require(x->is_constant(), "between types of different sizes, it takes only a constant");
  Shape shape = x->shape();
  if (element_bytes(type) < element_bytes(x->element())) {
    shape.push_back(static_cast<std::int64_t>(element_bytes(x->element()) / element_bytes(type)));
  } else if (!shape.empty()) {
    shape.pop_back();
  }
  return call.graph().add_constant({type, shape, *x->data});
}

Outputs bitwise_and(const Call& call) {
  return call[0]->element() == Type::kBool ? binary<fn::kAnd>(call) : binary<fn::kBitAnd>(call);
}

Outputs choose(const Call& call) { return select(call[0], call[1], call[2]); }

// Imports SELECT, in which a 1-D condition selects whole slices along the first axis.
Outputs choose_rows(const Call& call) {
  if (call[0]->rank() != 1 || call[1]->rank() <= 1) return choose(call);
  Shape rows(call[1]->rank(), 1);
  rows[0] = -1;
  return select(reshape(call[0], rows), call[1], call[2]);
}

constexpr Operator kElementwiseOperators[] = {
    {"ADD", arithmetic<fn::kAdd, AddOptions>},
    {"ADD_N", add_all, "quantised inputs share one scale and zero point"},
    {"ATAN2", angle, "float32"},
    {"BITCAST", reinterpret, "between types of one size, or of a constant"},
    {"BITWISE_XOR", binary<fn::kBitXor>, "not quantised"},
    {"CAST", convert},
    {"CEIL", unary<fn::kCeil>, "not quantised"},
    {"COS", unary<fn::kCos>, "not quantised"},
    {"DENSIFY", [](const Call& c) -> Outputs { return c[0]; }, "the plan stores the zeros too"},
    {"DEQUANTIZE", dequantize},
    {"DIV", arithmetic<fn::kDiv, DivOptions>, "a quantised division by zero saturates"},
    {"EQUAL", comparison<fn::kEqual>},
    {"FAKE_QUANT", fake_quantize},
    {"FLOOR", unary<fn::kFloor>, "not quantised"},
    {"FLOOR_DIV", floor_divide, "not quantised"},
    {"FLOOR_MOD", binary<fn::kMod>, "not quantised"},
    {"GREATER", comparison<fn::kLess, 1>},
    {"GREATER_EQUAL", comparison<fn::kLessEqual, 1>},
    {"LESS", comparison<fn::kLess>},
    {"LESS_EQUAL", comparison<fn::kLessEqual>},
    {"LOGICAL_AND", binary<fn::kAnd>},
    {"LOGICAL_NOT", unary<fn::kNot>},
    {"LOGICAL_OR", binary<fn::kOr>},
    {"MAXIMUM", extreme<fn::kMax>},
    {"MINIMUM", extreme<fn::kMin>},
    {"MUL", arithmetic<fn::kMul, MulOptions>},
    {"NEG", [](const Call& c) -> Outputs { return negate(unquantized(c[0])); }, "not quantised"},
    {"NOT_EQUAL",
     [](const Call& c) -> Outputs {
       return elementwise(fn::kNot, comparison<fn::kEqual>(c).values);
     }},
    {"POW", binary<fn::kPow>, "not quantised"},
    {"PRELU", prelu},
    {"RIGHT_SHIFT", shift_right, "not quantised"},
    {"ROUND", unary<fn::kRound>, "not quantised"},
    {"SELECT", choose_rows},
    {"SELECT_V2", choose},
    {"SIGN", unary<fn::kSign>, "not quantised"},
    {"SIN", unary<fn::kSin>, "not quantised"},
    {"SQRT", unary<fn::kSqrt>, "not quantised"},
    {"SQUARE", [](const Call& c) -> Outputs { return square(unquantized(c[0])); }, "not quantised"},
    {"SQUARED_DIFFERENCE", squared_difference},
    {"STABLEHLO_ADD", binary<fn::kAdd>, "not quantised"},
    {"STABLEHLO_AND", bitwise_and},
    {"STABLEHLO_MAXIMUM", binary<fn::kMax>, "not quantised"},
    {"STABLEHLO_MINIMUM", binary<fn::kMin>, "not quantised"},
    {"STABLEHLO_MULTIPLY", binary<fn::kMul>, "not quantised"},
    {"STABLEHLO_SHIFT_LEFT", binary<fn::kShiftLeft>},
    {"SUB", arithmetic<fn::kSub, SubOptions>},
};

}  // namespace

std::span<const Operator> elementwise_operators() { return kElementwiseOperators; }

}  // namespace ingot::tflite
