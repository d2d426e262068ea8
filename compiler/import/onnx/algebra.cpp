// Imports ONNX's matrix products, reductions and softmax operators.
#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {
namespace {

Value scaled(Value x, float factor) { return factor == 1 ? x : multiply(x, scalar(x, factor)); }

// Imports Gemm as a matmul with separate scaling and addition. Later passes fold alpha, beta and
// the addend into the matmul where they can.
Outputs gemm(Call& call) {
  // From opset 29 on, the first operand may be a vector or a batch of matrices.
  require((call[0]->rank() == 2 || call.opset() >= 29) && call[1]->rank() == 2,
          "its operands {} and {} are not matrices", to_string(call[0]->shape()),
          to_string(call[1]->shape()));
  const Value a = call.flag("transA") && call[0]->rank() != 1 ? swap_last_axes(call[0]) : call[0];
  const Value product = scaled(
      matmul(a, call[1], nullptr, {.b_is_transposed = call.flag("transB")}), call.real("alpha", 1));
  const float beta = call.real("beta", 1);
  if (call.optional(2) == nullptr || beta == 0) return product;
  require(broadcast_shapes(call[2]->shape(), product->shape()) == product->shape(),
          "its addend {} is larger than the product", to_string(call[2]->shape()));
  return add(product, scaled(call[2], beta));
}

// Imports MatMul. There is no matmul kernel for plain integers, so an integer product is computed
// as a broadcast multiplication followed by a sum.
Outputs product(Call& call) {
  const Value a = call[0];
  const Value b = call[1];
  if (is_float(a->element()) || a->rank() == 0 || b->rank() == 0) return matmul(a, b);
  require(a->shape().back() == b->shape()[b->rank() > 1 ? b->rank() - 2 : 0],
          "cannot multiply {} by {}", to_string(a->shape()), to_string(b->shape()));
  if (b->rank() == 1) return reduce(fn::kSum, multiply(a, b), {-1}, false);
  const Value left = unsqueeze(a, {-1});
  return reduce(fn::kSum, multiply(left, a->rank() > 1 ? unsqueeze(b, {-3}) : b), {-2}, false);
}

AxisList reduced_axes(Call& call) {
  AxisList axes = call.list("axes", 1).value_or(AxisList());
  return !call.flag("noop_with_empty_axes") && axes.empty() ? all_axes(call[0]->rank()) : axes;
}

Value reduce_operand(Call& call, const Function& function, Value x) {
  return reduce(function, x, reduced_axes(call), call.flag("keepdims", true));
}

template <const Function& kFunction>
Outputs reduction(Call& call) {
  return reduce_operand(call, kFunction, call[0]);
}

Value square(Value x) { return multiply(x, x); }

// Applies `function` to the sum of the input's elements, or of their squares if `squares` is set.
// The sum is computed in float32, because it may overflow the input's type even when the result
// fits.
Value function_of_sum(Call& call, const Function& function, bool squares) {
  const Value x = cast(call[0], Type::kFloat32);
  const Value sum = reduce_operand(call, fn::kSum, squares ? square(x) : x);
  return cast(elementwise(function, {sum}), call[0]->element());
}

// Subtracts the largest element, clamped to a finite value, before exponentiating, so that the
// exponentials cannot overflow.
Outputs log_sum_exp(Call& call) {
  const Value x = cast(call[0], Type::kFloat32);
  const AxisList axes = reduced_axes(call);
  constexpr float kLargest = std::numeric_limits<float>::max();
  const Value top = clamp(reduce(fn::kMax, x, axes, true), {-kLargest, kLargest});
  const Value sum = reduce(fn::kSum, elementwise(fn::kExp, {subtract(x, top)}), axes, true);
  const Value result = cast(add(elementwise(fn::kLog, {sum}), top), call[0]->element());
  return call.flag("keepdims", true) ? result : squeeze(result, axes);
}

template <const Function& kFunction>
Outputs extreme(Call& call) {
  return find_extreme(kFunction, call[0], call.integer("axis", 0), call.flag("keepdims", true),
                      call.flag("select_last_index"));
}

template <const Function& kFunction>
Outputs running(Call& call) {
  return cumulate(kFunction, call[0], call.whole_number(1),
                  {call.flag("exclusive"), call.flag("reverse")});
}

Value plain_softmax(Value x, std::int64_t axis) { return softmax(x, axis); }
Value log_softmax(Value x, std::int64_t axis) { return softmax(x, axis, true); }

Value hardmax(Value x, std::int64_t axis) {
  const Value best = find_extreme(fn::kArgMax, x, axis, false);
  const Value off = scalar(x, 0);
  return one_hot(best, x->shape()[resolve_axis(axis, x->rank())], axis, off, scalar(x, 1));
}

template <Value (*kFunction)(Value, std::int64_t)>
Outputs along_axis(Call& call) {
  if (call.opset() >= 13) return kFunction(call[0], call.integer("axis", -1));
  // Before opset 13, all the axes from `axis` onwards are flattened and treated as one axis.
  const Shape& shape = call[0]->shape();
  const std::size_t axis = resolve_axis(call.integer("axis", 1), shape.size());
  const Shape flat{count_between(shape, 0, axis), count_between(shape, axis, shape.size())};
  return reshape(kFunction(reshape(call[0], flat), 1), shape);
}

constexpr Operator kAlgebraOperators[] = {
    {"ArgMax", extreme<fn::kArgMax>},
    {"ArgMin", extreme<fn::kArgMin>},
    {"CumProd", running<fn::kProd>, "a constant axis"},
    {"CumSum", running<fn::kSum>, "a constant axis"},
    {"Gemm", gemm, "float32"},
    {"Hardmax", along_axis<hardmax>},
    {"LogSoftmax", along_axis<log_softmax>},
    {"MatMul", product, "float32; int32 and int64 hold every term in RAM"},
    {"ReduceL1",
     [](Call& c) -> Outputs { return reduce_operand(c, fn::kSum, elementwise(fn::kAbs, {c[0]})); }},
    {"ReduceL2", [](Call& c) -> Outputs { return function_of_sum(c, fn::kSqrt, true); }},
    {"ReduceLogSum", [](Call& c) -> Outputs { return function_of_sum(c, fn::kLog, false); }},
    {"ReduceLogSumExp", log_sum_exp},
    {"ReduceMax", reduction<fn::kMax>},
    {"ReduceMean", reduction<fn::kMean>},
    {"ReduceMin", reduction<fn::kMin>},
    {"ReduceProd", reduction<fn::kProd>},
    {"ReduceSum", reduction<fn::kSum>},
    {"ReduceSumSquare",
     [](Call& c) -> Outputs { return reduce_operand(c, fn::kSum, square(c[0])); }},
    {"Softmax", along_axis<plain_softmax>},
};

}  // namespace

std::span<const Operator> algebra_operators() { return kAlgebraOperators; }

}  // namespace ingot::onnx
