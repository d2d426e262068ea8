#include <ingot/kernels.h>

#include "compiler/graph/build.h"
#include "compiler/lower/split.h"
#include "kernels/bucketize/bucketize_generated.h"
#include "kernels/common/key.h"
#include "kernels/elementwise/quantized_generated.h"
#include "kernels/gather/bags_generated.h"
#include "kernels/gather/gather_generated.h"
#include "kernels/scatter/scatter_generated.h"

namespace ingot {
namespace {

Operands all_inputs(Lowering& to, const Node& node) {
  Operands inputs;
  for (const Value input : node.inputs) inputs.emplace_back(to.access(input));
  return inputs;
}

// Resizing and mirrored padding pick along the rows of an image, or repeat each of its rows.
SharedRows split_gather(const Node& node, const fb::GatherT& params) {
  const Value table = node.inputs[0];
  if (table->is_constant() || !node.inputs[1]->is_constant() || params.per_element ||
      params.batch != 1 || params.extents.size() != 1)
    return nullptr;
  if (params.outer > 1)
    return split_items(table, node, params.outer, varying(params, &fb::GatherT::outer));
  const std::uint32_t repeats = params.count / params.extents[0];
  if (params.count % params.extents[0] != 0) return nullptr;
  for (std::uint32_t i = 0; const std::int64_t index : node.inputs[1]->tensor().integers()) {
    if (index != i++ / repeats) return nullptr;
  }
  return split_items(table, node, params.extents[0], [params, repeats](std::uint32_t rows) {
    fb::GatherT band = params;
    band.extents = {rows};
    band.count = rows * repeats;
    return serialize_params(band);
  });
}

void takes_indices(Step& step, std::uint32_t table_rows) {
  step.can_fail = true;
  step.table_rows = table_rows;
}

}  // namespace

void lower_op(Lowering& to, const Node& node, const op::Gather& op) {
  const Value table = node.inputs[0];
  const Value indices = node.inputs[1];
  const Shape& shape = table->shape();
  fb::GatherT params{.batch = narrow(count_between(shape, 0, op.batch_axes)),
                     .outer = narrow(count_between(shape, op.batch_axes, op.axis)),
                     .inner = narrow(count_between(shape, op.axis + op.depth, shape.size())),
                     .element_bytes = static_cast<std::uint8_t>(element_bytes(node.element())),
                     .per_element = op.per_element,
                     .wraps = op.wraps};
  params.count = narrow(node.count()) / (params.batch * params.outer * params.inner);
  for (std::size_t i = 0; i < op.depth; ++i) params.extents.push_back(narrow(shape[op.axis + i]));
  Step& step =
      to.add_step(node, kernel_for("gather", {indices->element()}), serialize_params(params),
                  {to.access(table), to.access(indices)}, Precision::kMoves);
  takes_indices(step, std::ranges::min(params.extents));
  step.rows = split_gather(node, params);
}

void lower_op(Lowering& to, const Node& node, const op::Bags& op) {
  const Value table = node.inputs[0];
  const Value indices = node.inputs[1];
  const fb::BagsT params{.rows = narrow(table->shape()[0]),
                         .width = narrow(table->shape()[1]),
                         .count = narrow(indices->count()),
                         .bags = narrow(node.shape()[0]),
                         .mode = op.function == fn::kSum    ? fb::BagMode::Sum
                                 : op.function == fn::kMean ? fb::BagMode::Mean
                                                            : fb::BagMode::Max,
                         .has_end = node.inputs[2]->count() > node.shape()[0],
                         .has_weights = node.inputs.size() > 3,
                         .has_padding = op.padding_index.has_value(),
                         .padding_index = op.padding_index.value_or(0),
                         .empty = op.empty};
  Step& step = to.add_step(node, kernel_for("gather_bags", {table->element(), indices->element()}),
                           serialize_params(params), all_inputs(to, node), Precision::kRounds);
  takes_indices(step, params.rows);
}

void lower_op(Lowering& to, const Node& node, const op::Scatter& op) {
  const Shape& shape = node.shape();
  fb::ScatterT params{.outer = narrow(count_between(shape, 0, op.axis)),
                      .inner = narrow(count_between(shape, op.axis + op.depth, shape.size())),
                      .per_element = op.per_element,
                      .wraps = op.wraps};
  params.count = narrow(node.inputs[2]->count()) / (params.outer * params.inner);
  for (std::size_t i = 0; i < op.depth; ++i) params.extents.push_back(narrow(shape[op.axis + i]));
  Step& step =
      to.add_step(node, *op.kernel, serialize_params(params), all_inputs(to, node), op.precision);
  takes_indices(step, std::ranges::min(params.extents));
}

void lower_op(Lowering& to, const Node& node, const op::Bucketize& op) {
  const Value values = node.inputs[0];
  const Value boundaries = node.inputs[1];
  Access keys = to.access(boundaries);
  if (values->element() == Type::kFloat32) {
    const Tensor floats = boundaries->tensor();
    std::vector<std::int32_t> converted;
    for (const float boundary : floats.values<float>()) converted.push_back(key_of(boundary));
    keys = to.add_constant(converted);
  }
  const fb::BucketizeT params{.count = narrow(node.count()),
                              .boundaries = narrow(boundaries->count()),
                              .ties = op.ties_go_up ? fb::Ties::Upper : fb::Ties::Lower,
                              .nan_bucket = op.nan_bucket};
  to.add_step(node, kernel_for("bucketize", {values->element(), node.element()}),
              serialize_params(params), {to.access(values), keys}, Precision::kMoves)
      .edges = edges_at(boundaries->tensor().numbers());
}

void lower_op(Lowering& to, const Node& node, const op::Lookup& op) {
  const fb::LookupT params{.count = narrow(node.count()), .table = op.table};
  to.add_step(node, kernels::elementwise_lookup_8, serialize_params(params),
              {to.access(node.inputs[0])}, Precision::kMoves)
      .rows = split_items(node.inputs[0], node, params.count, varying(params, &fb::LookupT::count));
}

}  // namespace ingot
