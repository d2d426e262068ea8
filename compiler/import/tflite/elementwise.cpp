
#include "compiler/import/tflite/quantized.h"

namespace ingot::tflite {
namespace {

template <const Function& kFunction>
Outputs unary(const Call& call) {
  return elementwise(kFunction, {unquantized(call[0])});
}

template <const Function& kFunction, std::size_t kFirst = 0>
Outputs binary(const Call& call) {
  return elementwise(kFunction, {unquantized(call[kFirst]), unquantized(call[1 - kFirst])});
}

template <const Function& kFunction, typename Table>
Outputs arithmetic(const Call& call) {
  const FusedActivation activation = call.options<Table>().activation;
  if (kFunction != fn::kDiv && call[0]->type.quantization)
    return integer_binary(call, kFunction, bounds_of(activation, call.output()));
  return activate(call, binary<kFunction>(call).values[0], activation);
}

Outputs prelu(const Call& call) {
  return call[0]->type.quantization ? integer_binary(call, fn::kPrelu, {})
                                    : binary<fn::kPrelu>(call);
}

// The reference kernels compare quantised inputs as they are stored.
template <const Function& kFunction>
Outputs extreme(const Call& call) {
  return elementwise(kFunction, {call[0], call[1]});
}

Outputs add_all(const Call& call) {
  Value sum = nullptr;
  for (const Value term : call.inputs())
    sum = sum != nullptr ? add(sum, unquantized(term)) : unquantized(term);
  return sum;
}

Value square(Value x) { return multiply(x, x); }

Outputs reciprocal_root(const Call& call) {
  const Value root = unary<fn::kSqrt>(call).values[0];
  return divide(scalar(root, 1), root);
}

Outputs dequantize(const Call& call) {
  return call[0]->element() == Type::kFloat16 ? cast(call[0], Type::kFloat32)
                                              : ingot::dequantize(call[0]);
}

Outputs choose(const Call& call) { return select(call[0], call[1], call[2]); }

// A condition of one axis picks whole rows.
Outputs choose_rows(const Call& call) {
  if (call[0]->rank() != 1 || call[1]->rank() <= 1) return choose(call);
  Shape rows(call[1]->rank(), 1);
  rows[0] = -1;
  return select(reshape(call[0], rows), call[1], call[2]);
}

constexpr Operator kOperators[] = {
    {"ADD", arithmetic<fn::kAdd, AddOptions>},
    {"ADD_N", add_all, "not quantised"},
    {"CAST",
     [](const Call& c) -> Outputs { return cast(c.declared(0), c.declared_output().element); }},
    {"CEIL", unary<fn::kCeil>},
    {"DEQUANTIZE", dequantize},
    {"DIV", arithmetic<fn::kDiv, DivOptions>},
    {"EQUAL", binary<fn::kEqual>},
    {"FLOOR", unary<fn::kFloor>},
    {"FLOOR_MOD", binary<fn::kMod>},
    {"GREATER", binary<fn::kLess, 1>},
    {"GREATER_EQUAL", binary<fn::kLessEqual, 1>},
    {"LESS", binary<fn::kLess>},
    {"LESS_EQUAL", binary<fn::kLessEqual>},
    {"LOGICAL_AND", binary<fn::kAnd>},
    {"LOGICAL_NOT", unary<fn::kNot>},
    {"LOGICAL_OR", binary<fn::kOr>},
    {"MAXIMUM", extreme<fn::kMax>},
    {"MINIMUM", extreme<fn::kMin>},
    {"MUL", arithmetic<fn::kMul, MulOptions>},
    {"NEG", [](const Call& c) -> Outputs { return negate(unquantized(c[0])); }},
    {"NOT_EQUAL",
     [](const Call& c) -> Outputs { return elementwise(fn::kNot, binary<fn::kEqual>(c).values); }},
    {"POW", binary<fn::kPow>},
    {"PRELU", prelu},
    {"ROUND", unary<fn::kRound>},
    {"RSQRT", reciprocal_root, "float32"},
    {"SELECT", choose_rows},
    {"SELECT_V2", choose},
    {"SQRT", unary<fn::kSqrt>},
    {"SQUARE", [](const Call& c) -> Outputs { return square(unquantized(c[0])); }, "not quantised"},
    {"SQUARED_DIFFERENCE",
     [](const Call& c) -> Outputs { return square(binary<fn::kSub>(c).values[0]); },
     "not quantised"},
    {"SUB", arithmetic<fn::kSub, SubOptions>},
};

}  // namespace

std::span<const Operator> elementwise_operators() { return kOperators; }

}  // namespace ingot::tflite
