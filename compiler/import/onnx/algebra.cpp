// Imports ONNX's matrix products, reductions and softmax operators.
#include "base/rounding.h"
#include "compiler/import/onnx/operators.h"
#include "compiler/ops/sized.h"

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
  // Only a few terms of each sum are held in RAM at a time.
  constexpr std::int64_t kLeastTerms = 4;
  constexpr std::int64_t kMostParts = 64;
  const std::int64_t depth = a->shape().back();
  const std::int64_t each = std::max(kLeastTerms, divide_up(depth, kMostParts));
  Value total = nullptr;
  for (std::int64_t first = 0; first < depth || total == nullptr; first += each) {
    const std::int64_t count = std::min(each, depth - first);
    const Value left = unsqueeze(slice(a, a->rank() - 1, first, count), {-1});
    const Value right = slice(b, b->rank() - 2, first, count);
    const Value sums = reduce(
        fn::kSum, multiply(left, a->rank() > 1 ? unsqueeze(right, {-3}) : right), {-2}, false);
    total = total != nullptr ? add(total, sums) : sums;
  }
  return total;
}

// Imports GroupedMatMul, a mixture of experts. It multiplies by every group's weights and picks the
// results, unless that is more work than picking the weights for each selection.
Outputs grouped_matmul(Call& call) {
  const Value groups = call[2];
  require(call[0]->rank() == 2 && call[1]->rank() == 3 && groups->rank() == 2 &&
              groups->shape()[0] == call[0]->shape()[0],
          "its tokens {}, weights {} and indices {} do not fit", to_string(call[0]->shape()),
          to_string(call[1]->shape()), to_string(groups->shape()));
  const op::Matmul options{.b_is_transposed = call.flag("transB")};
  const std::int64_t selections = groups->shape()[1];
  Value result = nullptr;
  if (groups->count() != 0 && groups->count() < call[1]->shape()[0]) {
    Values rows;
    for (std::int64_t i = 0; i < groups->count(); ++i) {
      const Value weights = gather(call[1], slice(reshape(groups, {-1}), 0, i, 1), 0, 0, false);
      rows.push_back(matmul(slice(call[0], 0, i / selections, 1), weights, nullptr, options));
    }
    result = reshape(concat(rows, 0), {-1, selections, rows[0]->shape().back()});
  } else {
    result = gather(transpose(matmul(call[0], call[1], nullptr, options), AxisOrder{1, 0, 2}),
                    groups, 1, 1, false);
  }
  return call.optional(3) != nullptr ? add(result, gather(call[3], groups, 0, 0, false)) : result;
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

// Imports LogCumSumExp as a parallel prefix sum: each round joins every element with the one twice
// as far before it as in the last round. Subtracting one maximum instead would lose early prefixes.
Outputs running_log_sum_exp(Call& call) {
  Value x = widened(call[0]);
  const std::size_t axis = resolve_axis(call.integer("axis", 0), x->rank());
  const std::int64_t extent = x->shape()[axis];
  for (std::int64_t distance = 1; distance < extent; distance *= 2) {
    const Value a = slice(x, axis, 0, extent - distance);
    const Value b = slice(x, axis, distance, extent - distance);
    // Equal operands may be infinite, and their difference would then be NaN.
    const Value gap = select(elementwise(fn::kEqual, {a, b}), scalar(x, 0),
                             elementwise(fn::kAbs, {subtract(a, b)}));
    const Value excess =
        elementwise(fn::kLog, {add(elementwise(fn::kExp, {negate(gap)}), scalar(x, 1))});
    x = concat({slice(x, axis, 0, distance), add(elementwise(fn::kMax, {a, b}), excess)},
               static_cast<std::int64_t>(axis));
  }
  return cast(x, call[0]->element());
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
  if (axis + 1 == shape.size()) return kFunction(call[0], -1);
  const Sizes extents = extents_of(call[0]);
  Sizes flat(extents.begin(), extents.begin() + static_cast<std::ptrdiff_t>(axis));
  flat.emplace_back(-1);
  return sized::reshape(kFunction(sized::reshape(call[0], flat), -1), extents);
}

constexpr Operator kAlgebraOperators[] = {
    {"ArgMax", extreme<fn::kArgMax>},
    {"ArgMin", extreme<fn::kArgMin>},
    {"CumProd", running<fn::kProd>, "a constant axis"},
    {"CumSum", running<fn::kSum>, "a constant axis"},
    {"Gemm", gemm, "float32"},
    {"GroupedMatMul", grouped_matmul, "float32"},
    {"Hardmax", along_axis<hardmax>},
    {"LogCumSumExp", running_log_sum_exp},
    {"LogSoftmax", along_axis<log_softmax>},
    {"MatMul", product, "float32, int32 and int64"},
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
