#include <ingot/kernels.h>

#include "compiler/graph/build.h"
#include "compiler/lower/requantization.h"
#include "compiler/lower/residual.h"
#include "compiler/lower/strides.h"
#include "compiler/lower/weights.h"
#include "kernels/matmul/blocking.h"
#include "kernels/matmul/cortex_m.h"
#include "kernels/matmul/matmul_generated.h"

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
    params.m *= narrow(count_elements(batch));  // One B for all, so the batch is just more rows.
  } else {
    params.batch = walk_over(batch, {broadcast_strides(batch_of(a), batch.size()),
                                     broadcast_strides(batch_of(b), batch.size())});
  }
  return params;
}

std::uint64_t int8_scratch_bytes(const fb::MatmulT& params, std::uint32_t rows, bool is_packed) {
  const bool repacks = !is_packed || params.a_zero_point != 0;
  return kernels::matmul::int8_strip_bytes(rows, params.k) +
         (repacks ? kernels::matmul::int8_repack_bytes(params.n, params.k) : 0);
}

}  // namespace

void lower_op(Lowering& to, const Node& node, const op::Matmul& op) {
  const Value b = node.inputs[1];
  const Value bias = node.inputs.size() > 2 ? node.inputs[2] : nullptr;
  fb::MatmulT params = shape_params(node);
  const Layout given{params.k, op.b_is_transposed ? 1 : params.n};
  const Matrices weights{b->element(), b->is_constant() ? *b->data : std::span<const std::byte>(),
                         params.n, given};
  const Layout layout =
      b->is_constant() ? choose_layout(to.target(), b->element(), params.k, params.n) : given;
  params.packing = {layout.width, layout.depth_log2};
  const auto packed = [&] {
    return to.derive_constant(b, {op.b_is_transposed ? 1 : 0},
                              [&] { return pack(weights, layout); });
  };
  Operands inputs{to.access(node.inputs[0]), b->is_constant() ? packed() : to.access(b),
                  bias != nullptr ? to.access(bias) : std::optional<Access>()};

  if (op.integer) {
    params.a_zero_point = static_cast<std::int8_t>(op.integer->input_zero_point);
    params.b_zero_point = static_cast<std::int8_t>(op.integer->weight_zero_point);
    params.b_is_symmetric = to.target().has_simd && is_symmetric(weights);
    if (params.a_zero_point != 0 && b->is_constant() && params.batch.empty() &&
        (bias == nullptr || bias->is_constant())) {
      inputs[2] = to.add_constant(bias_less_zero_point(weights, bias, *op.integer));
      params.a_zero_point = 0;
    }
    if (node.element() == Type::kInt8)
      params.requantization = lower_requantization(to, *op.integer, op.activation, inputs);
  } else {
    params.min = op.activation.min;
    params.max = op.activation.max;
    params.has_residual = lower_residual(to, node, inputs);
  }
  params.has_bias = inputs[2].has_value();
  const Kernel& kernel = !op.integer                     ? kernels::matmul_f32
                         : node.element() == Type::kInt8 ? kernels::matmul_i8
                                                         : kernels::matmul_i8_i32;
  Step& step =
      to.add_step(node, kernel, serialize_params(params), std::move(inputs), Precision::kRounds);
  const SharedRows rows = params.batch.empty() ? split_items(node.inputs[0], node, params.m,
                                                             varying(params, &fb::MatmulT::m))
                                               : nullptr;
  step.rows = with_residual(node, rows);
  if (const Isa isa = to.target().core_isa;
      isa != Isa::kPortable && op.integer && b->is_constant()) {
    to.add_scratch(step, rows.get(), params.m, [isa, k = params.k](std::uint32_t m) {
      return m > 1 ? kernels::matmul::core_strip_bytes(isa, k) : 0;
    });
  }
  if (!to.target().has_simd) return;
  // Repacking changes the order of float sums, so a band does as the whole step would.
  to.add_scratch(step, rows.get(), params.m,
                 [params, layout, is_integer = op.integer.has_value(),
                  is_packed = b->is_constant()](std::uint32_t m) {
                   return is_integer ? int8_scratch_bytes(params, m, is_packed)
                          : !is_packed &&
                                  kernels::matmul::is_worth_repacking(params.m, params.n, layout)
                              ? kernels::matmul::float_repack_bytes(params.n, params.k)
                              : 0;
                 });
}

}  // namespace ingot
