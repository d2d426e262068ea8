// The builders and lowering of the operations that map int16 tensors.
#include "compiler/ops/int16_maps.h"

#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/view.h"
#include "compiler/ops/functions.h"
#include "compiler/ops/transpose.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/split.h"
#include "compiler/program/wide_requantization.h"

namespace ingot {
namespace {

// Returns the amount that `op` adds to each element, if that is all it does.
std::optional<std::int32_t> offset_of(const op::Rescale& op) {
  if (op != op::Rescale{op.input_zero_point, op.output_zero_point}) return std::nullopt;
  return op.output_zero_point - op.input_zero_point;
}

}  // namespace

Value rescale(Value x, Type result, op::Rescale how) {
  require_kernel_for<fb::Int16Rescale>({{x->element()}, result});
  return x->graph->add(how, {x}, {result, x->shape()});
}

Value interpolate(Value x, Tensor table, op::Interpolate how) {
  require(x->element() == Type::kInt16 || how.function == fn::kSoftmax,
          "it is not supported from {} to int16", to_string(x->element()));
  return x->graph->add(how, {x, x->graph->add_constant(std::move(table))},
                       {Type::kInt16, x->shape()});
}

Attributes op::Rescale::attributes() const {
  return {{"zero_points", Shape{input_zero_point, output_zero_point}},
          {"factors", Shape{factor.multiplier, factor.shift, negative_factor.multiplier,
                            negative_factor.shift}},
          bounds};
}

bool op::Rescale::has_valid_type(const Node& node) const {
  return node.shape() == node.inputs[0]->shape() &&
         has_kernel_for<fb::Int16Rescale>(Signature::of(node));
}

void op::Rescale::lower(Lowering& to, const Node& node) const {
  const fb::Int16RescaleT params{.count = narrow(node.count()),
                                 .rounding = wide_rounding(rounding),
                                 .input_zero_point = input_zero_point,
                                 .multiplier = factor.multiplier,
                                 .shift = factor.shift,
                                 .negative_multiplier = negative_factor.multiplier,
                                 .negative_shift = negative_factor.shift,
                                 .zero_point = output_zero_point,
                                 .min = bound_in(node.element(), bounds.min),
                                 .max = bound_in(node.element(), bounds.max)};
  to.add_step(node, kernel_for<fb::Int16Rescale>(node), serialize_params(params),
              {to.access(node.inputs[0])}, Precision::kMoves)
      .rows =
      split_items(node.inputs[0], node, params.count, varying(params, &fb::Int16RescaleT::count));
}

// The conversions from int16 to uint16 and back cancel between layers.
Value op::Rescale::simplify(const Node& node) const {
  const Value x = node.inputs[0];
  if (x->element() == node.element() && offset_of(*this) == 0) return as_view(node);
  const Value source = x->is<op::View>() ? x->inputs[0] : x;
  const auto* inner = source->as<op::Rescale>();
  if (x->element() != Type::kUint16 || inner == nullptr || offset_of(*inner) != 32768 ||
      offset_of(*this) != -32768)
    return nullptr;
  return node.graph->add(op::View{}, {source->inputs[0]}, node.type);
}

std::optional<InputAxes> op::Rescale::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(true);
}

Value op::Rescale::before_transpose(const Transposed& input) const {
  return input.rebuild_elementwise();
}

Attributes op::Interpolate::attributes() const {
  return {function, {"factor", Shape{factor.multiplier, factor.shift}}};
}

bool op::Interpolate::has_valid_type(const Node& node) const {
  return node.has_type(Type::kInt16, node.inputs[0]->shape());
}

void op::Interpolate::lower(Lowering& to, const Node& node) const {
  const Value x = node.inputs[0];
  const Operands inputs{to.access(x), to.shared_constant(node.inputs[1]->tensor())};
  if (function == fn::kSoftmax) {
    const std::uint32_t count = x->rank() == 0 ? 1 : narrow(x->shape().back());
    const fb::Int16SoftmaxT params{.lines = narrow(node.count()) / count,
                                   .count = count,
                                   .multiplier = factor.multiplier,
                                   .shift = factor.shift};
    to.add_step(node, kernel_for<fb::Int16Softmax>(node), serialize_params(params), inputs,
                Precision::kMoves)
        .rows = split_items(x, node, params.lines, varying(params, &fb::Int16SoftmaxT::lines));
    return;
  }
  const fb::Int16CurveT params{.count = narrow(node.count()),
                               .multiplier = static_cast<std::int16_t>(factor.multiplier),
                               .shift = static_cast<std::uint8_t>(factor.shift)};
  to.add_step(node, kernel_for<fb::Int16Curve>(node, function.name), serialize_params(params),
              inputs, Precision::kMoves)
      .rows = split_items(x, node, params.count, varying(params, &fb::Int16CurveT::count));
}

std::optional<InputAxes> op::Interpolate::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(function != fn::kSoftmax || !result.is_last());
}

}  // namespace ingot
