// The builders and lowering of matmul, including the packing of constant weights.
#include "compiler/ops/matmul.h"

#include <optional>
#include <span>

#include "compiler/ir/constants.h"
#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ir/view.h"
#include "compiler/ops/elementwise.h"
#include "compiler/ops/integer_result.h"
#include "compiler/ops/slice.h"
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

}  // namespace

Value matmul(Value a, Value b, Value bias, op::Matmul options) {
  const Type type = options.integer ? Type::kInt8 : Type::kFloat32;
  require(a->element() == type && b->element() == type, "a product of {} and {} is not supported",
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
  check_bias_and_scales(bias, options.integer, n);
  if (bias != nullptr) inputs.push_back(reshape(bias, {n}));
  require(k != 0 || !options.integer, "it multiplies empty matrices");
  if (k == 0)
    return broadcast_to(clamp(bias != nullptr ? inputs[2] : scalar(a, 0), options.activation),
                        shape);
  const Type result = options.integer && options.integer->scales.empty() ? Type::kInt32 : type;
  return a->graph->add(std::move(options), std::move(inputs), {result, shape});
}

Value wide_matmul(Value a, Value b, Value bias, bool b_is_transposed) {
  return matmul(a, b, bias, {.b_is_transposed = b_is_transposed, .integer = IntegerArithmetic{}});
}

void check_bias_and_scales(Value bias, const std::optional<IntegerArithmetic>& integer,
                           std::int64_t outputs) {
  if (bias != nullptr) {
    require(
        bias->count() == outputs && bias->element() == (integer ? Type::kInt32 : Type::kFloat32),
        "a {} bias of shape {} does not fit {} channels of {}", to_string(bias->element()),
        to_string(bias->shape()), outputs, integer ? "int8" : "float32");
  }
  const std::int64_t scales = integer ? std::ssize(integer->scales) : 0;
  require(scales <= 1 || scales == outputs, "{} scales do not fit {} channels", scales, outputs);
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
  return node.shape() == shape && has_kernel_for<fb::Matmul>(Signature::of(node));
}

void op::Matmul::lower(Lowering& to, const Node& node) const {
  const Value b = node.inputs[1];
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
