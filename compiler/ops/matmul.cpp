// The builders and lowering of matmul, including the packing of constant weights.
#include "compiler/ops/matmul.h"

#include <optional>
#include <span>

#include "compiler/ir/constants.h"
#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ir/view.h"
#include "compiler/ops/conv.h"
#include "compiler/ops/elementwise.h"
#include "compiler/ops/integer_result.h"
#include "compiler/ops/product.h"
#include "compiler/ops/slice.h"
#include "compiler/ops/transpose.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/requantization.h"
#include "compiler/program/residual.h"
#include "compiler/program/split.h"
#include "compiler/program/strides.h"
#include "compiler/program/weights.h"
#include "format/write.h"
#include "kernels/matmul/matmul_generated.h"
#include "kernels/matmul/variants.h"

namespace ingot {
namespace {

Shape batch_of(Value x) { return {x->shape().begin(), x->shape().end() - 2}; }

fb::MatmulT shape_params(const Node& node) {
  const Value a = node.inputs[0];
  const Value b = node.inputs[1];
  fb::MatmulT params{.m = narrow(a->shape()[a->rank() - 2]),
                     .n = narrow(node.shape().back()),
                     .k = narrow(a->shape().back())};
  const Shape batch = batch_of(&node);
  if (count_elements(batch_of(b)) == 1) {
    // Every matrix in the batch uses the same B, so the batch can be treated as more rows of A.
    params.m *= narrow(count_elements(batch));
  } else {
    params.batch = walk_over(batch, {broadcast_strides(batch_of(a), batch.size()),
                                     broadcast_strides(batch_of(b), batch.size())});
  }
  return params;
}

// The int16 kernels have no batch, so each matrix of `b` becomes a group of a convolution. `shape`
// is that of the result.
Value multiply_in_groups(Value a, Value b, Value bias, op::Matmul options, const Shape& shape) {
  const Shape batch(shape.begin(), shape.end() - 2);
  const std::int64_t groups = count_elements(batch_of(b)) == 1 ? 1 : count_elements(batch);
  const std::int64_t k = a->shape().back();
  const auto in_groups = [&](Value x) {
    Shape whole = batch;
    whole.insert(whole.end(), x->shape().end() - 2, x->shape().end());
    return reshape(groups == 1 ? x : broadcast_to(x, whole), {groups, -1, k});
  };
  const auto for_each_group = [&](Value x) {
    return reshape(broadcast_to(x, {groups, x->count()}), {-1});
  };
  Value filters =
      reshape(in_groups(options.b_is_transposed ? b : swap_last_axes(b)), {-1, 1, 1, k});
  if (!filters->is_constant()) filters = cast(filters, Type::kInt16);
  if (options.integer && options.integer->scales.size() > 1) {
    std::vector<double>& repeated = options.integer->scales;
    const std::vector<double> scales = repeated;
    for (std::int64_t group = 1; group < groups; ++group)
      std::ranges::copy(scales, std::back_inserter(repeated));
  }
  const AxisOrder swapped{1, 0, 2};
  const Value sums =
      convolve(reshape(transpose(in_groups(a), swapped), {1, 1, -1, groups * k}), filters,
               bias != nullptr ? for_each_group(bias) : nullptr,
               {.groups = groups, .activation = options.activation, .integer = options.integer});
  return reshape(transpose(reshape(sums, {-1, groups, shape.back()}), swapped), shape);
}

}  // namespace

Value matmul(Value a, Value b, Value bias, op::Matmul options) {
  const Type type = a->element();
  require(can_multiply(a, b, options.integer), "a product of {} and {} is not supported",
          to_string(a->element()), to_string(b->element()));
  require(a->rank() >= 1 && b->rank() >= 1, "it multiplies a scalar as a matrix");
  if (a->rank() == 1) {
    const Value row = matmul(unsqueeze(a, {0}), b, bias, std::move(options));
    return squeeze(row, {b->rank() == 1 ? -1 : -2});
  }
  if (b->rank() == 1) {
    options.b_is_transposed = true;
    return squeeze(matmul(a, unsqueeze(b, {0}), bias, std::move(options)), {-1});
  }

  const std::int64_t k = b->shape()[b->rank() - (options.b_is_transposed ? 1 : 2)];
  const std::int64_t n = b->shape()[b->rank() - (options.b_is_transposed ? 2 : 1)];
  require(a->shape().back() == k, "cannot multiply {} by {}{}", to_string(a->shape()),
          to_string(b->shape()), options.b_is_transposed ? " transposed" : "");
  Shape shape = broadcast_shapes({a->shape().begin(), a->shape().end() - 2},
                                 {b->shape().begin(), b->shape().end() - 2});
  shape.insert(shape.end(), {a->shape()[a->rank() - 2], n});

  Values inputs{a, b};
  bias = checked_bias(bias, type, options.integer, n);
  if (bias != nullptr) inputs.push_back(bias);
  require(k != 0 || !options.integer, "it multiplies empty matrices");
  if (type == Type::kInt16 && (b->rank() > 2 || !b->is_constant()) && count_elements(shape) != 0)
    return multiply_in_groups(a, b, bias, options, shape);
  if (k == 0)
    return broadcast_to(clamp(bias != nullptr ? inputs[2] : scalar(a, 0), options.activation),
                        shape);
  const Type result = options.integer && options.integer->scales.empty() ? Type::kInt32 : type;
  return a->graph->add(std::move(options), std::move(inputs), {result, shape});
}

Value wide_matmul(Value a, Value b, Value bias, bool b_is_transposed) {
  return matmul(a, b, bias, {.b_is_transposed = b_is_transposed, .integer = IntegerArithmetic{}});
}

bool can_multiply(Value x, Value weights, const std::optional<IntegerArithmetic>& integer) {
  if (integer && x->element() == Type::kInt16)
    return !integer->scales.empty() &&
           (weights->element() == Type::kInt8 || weights->element() == Type::kInt16);
  return x->element() == (integer ? Type::kInt8 : Type::kFloat32) &&
         weights->element() == x->element();
}

Value checked_bias(Value bias, Type type, const std::optional<IntegerArithmetic>& integer,
                   std::int64_t outputs) {
  const std::int64_t scales = integer ? std::ssize(integer->scales) : 0;
  require(scales <= 1 || scales == outputs, "{} scales do not fit {} channels", scales, outputs);
  if (bias == nullptr) return nullptr;
  if (type == Type::kInt16 && bias->element() == Type::kInt32) bias = cast(bias, Type::kInt64);
  const Type wanted = type == Type::kInt16 ? Type::kInt64 : integer ? Type::kInt32 : Type::kFloat32;
  require(bias->count() == outputs && bias->element() == wanted,
          "a {} bias of shape {} does not fit {} channels of {}", to_string(bias->element()),
          to_string(bias->shape()), outputs, to_string(type));
  return reshape(bias, {outputs});
}

Attributes op::Matmul::attributes() const {
  return {{"b_is_transposed", b_is_transposed}, activation, integer};
}

bool op::Matmul::has_valid_type(const Node& node) const {
  const Value a = node.inputs[0];
  const Value b = node.inputs.at(1);
  if (a->rank() < 2 || b->rank() < 2 ||
      a->shape().back() != b->shape()[b->rank() - (b_is_transposed ? 1 : 2)])
    return false;
  Shape shape = broadcast_shapes(batch_of(a), batch_of(b));
  shape.insert(shape.end(),
               {a->shape()[a->rank() - 2], b->shape()[b->rank() - (b_is_transposed ? 2 : 1)]});
  if (node.element() == Type::kInt16)
    return node.shape() == shape && b->is_constant() && b->rank() == 2;
  return node.shape() == shape && has_kernel_for<fb::Matmul>(Signature::of(node));
}

void op::Matmul::lower(Lowering& to, const Node& node) const {
  const Value b = node.inputs[1];
  if (count_elements(batch_of(b)) == 1 &&
      lower_narrow_product(to, Product::of_matmul(node), integer))
    return;
  const Value bias = node.inputs.size() > 2 ? node.inputs[2] : nullptr;
  const auto variant = integer ? to.variant_in(kernels::matmul::kInt8Variants)
                               : to.variant_in(kernels::matmul::kFloatVariants);
  fb::MatmulT params = shape_params(node);
  const Layout given{params.k, b_is_transposed ? 1 : params.n};
  const Matrices weights{b->element(), b->is_constant() ? *b->data : std::span<const std::byte>(),
                         params.n, given};
  const Layout layout = !b->is_constant() ? given
                        : integer         ? variant.packing.layout(params.k)
                                          : float_layout(to.target(), params.k, params.n);
  params.packing = {layout.width, layout.depth_log2};
  const auto packed = [&] {
    return to.derive_constant(b, {b_is_transposed ? 1 : 0}, [&] { return pack(weights, layout); });
  };
  Operands inputs{to.access(node.inputs[0]), b->is_constant() ? packed() : to.access(b),
                  bias != nullptr ? to.access(bias) : std::optional<Access>()};

  if (integer) {
    params.a_zero_point = static_cast<std::int8_t>(integer->input_zero_point);
    params.b_zero_point = static_cast<std::int8_t>(integer->weight_zero_point);
    params.b_is_symmetric = variant.packing.uses_symmetry && is_symmetric(weights);
    if (params.a_zero_point != 0 && b->is_constant() && params.batch.empty() &&
        (bias == nullptr || bias->is_constant())) {
      inputs[2] = to.add_constant(bias_less_zero_point(weights, bias, *integer));
      params.a_zero_point = 0;
    }
    if (node.element() == Type::kInt8)
      params.requantization = lower_requantization(to, *integer, activation, inputs);
  } else {
    params.min = activation.min;
    params.max = activation.max;
    params.has_residual = lower_residual(to, node, inputs);
  }
  params.has_bias = inputs[2].has_value();

  Step& step = to.add_step(node, kernel_for<fb::Matmul>(node), serialize_params(params),
                           std::move(inputs), Precision::kRounds);
  const SharedRows rows = params.batch.empty() ? split_items(node.inputs[0], node, params.m,
                                                             varying(params, &fb::MatmulT::m))
                                               : nullptr;
  step.rows = with_residual(node, rows);
  const kernels::matmul::Problem problem{.b = layout,
                                         .m = params.m,
                                         .n = params.n,
                                         .has_a_zero_point = params.a_zero_point != 0,
                                         .b_is_constant = b->is_constant()};
  to.add_scratch(step, rows.get(), params.m,
                 [=](std::uint32_t m) { return variant.scratch_bytes(problem, m); });
}

std::optional<std::size_t> op::Matmul::weight_channel_axis() const {
  return b_is_transposed ? 2 : 1;
}

std::optional<InputAxes> op::Matmul::parallel_axes(const ResultAxis& result) const {
  InputAxes axes = result.broadcasting();
  if (result.is_last()) {
    if (integer && integer->scales.size() > 1) return std::nullopt;
    axes[0].reset();
    axes[1] = result.node.inputs[1]->rank() - (b_is_transposed ? 2 : 1);
  }
  if (result.axis + 2 == result.node.rank()) axes[1].reset();
  return axes;
}

Value op::Matmul::to_integer(const Node& node, const IntegerResult& result) const {
  return result.product(node, *this);
}

}  // namespace ingot
