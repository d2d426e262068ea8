// Matrix products, reductions and softmax.
#include <numeric>

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {
namespace {

Value scaled(Value x, float factor) { return factor == 1 ? x : multiply(x, scalar(x, factor)); }

// The passes fold the factors and the addend into the product where they can.
Outputs gemm(Call& call) {
  require(call[0]->rank() == 2 && call[1]->rank() == 2, "its operands {} and {} are not matrices",
          to_string(call[0]->shape()), to_string(call[1]->shape()));
  const Value a = call.flag("transA") ? swap_last_axes(call[0]) : call[0];
  const Value product = scaled(
      matmul(a, call[1], nullptr, {.b_is_transposed = call.flag("transB")}), call.real("alpha", 1));
  const float beta = call.real("beta", 1);
  if (call.optional(2) == nullptr || beta == 0) return product;
  require(broadcast_shapes(call[2]->shape(), product->shape()) == product->shape(),
          "its addend {} is larger than the product", to_string(call[2]->shape()));
  return add(product, scaled(call[2], beta));
}

AxisList reduced_axes(Call& call) {
  AxisList axes = call.list("axes", 1).value_or(AxisList());
  if (!call.flag("noop_with_empty_axes") && axes.empty()) {
    axes.resize(call[0]->rank());
    std::iota(axes.begin(), axes.end(), 0);
  }
  return axes;
}

Value reduce_operand(Call& call, const Function& function, Value x) {
  return reduce(function, x, reduced_axes(call), call.flag("keepdims", true));
}

template <const Function& kFunction>
Outputs reduction(Call& call) {
  return reduce_operand(call, kFunction, call[0]);
}

Value sum_of_squares(Call& call) {
  return reduce_operand(call, fn::kSum, multiply(call[0], call[0]));
}

// Measured from the largest element, if that is finite, so that the powers cannot overflow.
Outputs log_sum_exp(Call& call) {
  const Value x = call[0];
  const AxisList axes = reduced_axes(call);
  constexpr float kLargest = std::numeric_limits<float>::max();
  const Value top = clamp(reduce(fn::kMax, x, axes, true), {-kLargest, kLargest});
  const Value sum = reduce(fn::kSum, elementwise(fn::kExp, {subtract(x, top)}), axes, true);
  const Value result = add(elementwise(fn::kLog, {sum}), top);
  return call.flag("keepdims", true) ? result : squeeze(result, axes);
}

template <const Function& kFunction>
Outputs extreme(Call& call) {
  return find_extreme(kFunction, call[0], call.integer("axis", 0), call.flag("keepdims", true),
                      call.flag("select_last_index"));
}

template <bool kLog>
Outputs normalized(Call& call) {
  if (call.opset() >= 13) return softmax(call[0], call.integer("axis", -1), kLog);
  // Before opset 13, all the axes from `axis` on count as one.
  const Shape& shape = call[0]->shape();
  const std::size_t axis = resolve_axis(call.integer("axis", 1), shape.size());
  return reshape(softmax(reshape(call[0], {count_between(shape, 0, axis),
                                           count_between(shape, axis, shape.size())}),
                         1, kLog),
                 shape);
}

constexpr Operator kOperators[] = {
    {"ArgMax", extreme<fn::kArgMax>},
    {"ArgMin", extreme<fn::kArgMin>},
    {"Gemm", gemm, "float32"},
    {"LogSoftmax", normalized<true>},
    {"MatMul", [](Call& c) -> Outputs { return matmul(c[0], c[1]); }, "float32"},
    {"ReduceL1",
     [](Call& c) -> Outputs { return reduce_operand(c, fn::kSum, elementwise(fn::kAbs, {c[0]})); }},
    {"ReduceL2", [](Call& c) -> Outputs { return elementwise(fn::kSqrt, {sum_of_squares(c)}); }},
    {"ReduceLogSum",
     [](Call& c) -> Outputs { return elementwise(fn::kLog, {reduce_operand(c, fn::kSum, c[0])}); }},
    {"ReduceLogSumExp", log_sum_exp},
    {"ReduceMax", reduction<fn::kMax>},
    {"ReduceMean", reduction<fn::kMean>},
    {"ReduceMin", reduction<fn::kMin>},
    {"ReduceProd", reduction<fn::kProd>},
    {"ReduceSum", reduction<fn::kSum>},
    {"ReduceSumSquare", [](Call& c) -> Outputs { return sum_of_squares(c); }},
    {"Softmax", normalized<false>},
};

}  // namespace

std::span<const Operator> algebra_operators() { return kOperators; }

}  // namespace ingot::onnx
