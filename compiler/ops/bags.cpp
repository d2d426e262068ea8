// The builder, lowering and shader recipe of embedding bags, and valid offsets for the self-test.
#include "compiler/ops/bags.h"

#include <algorithm>
#include <array>
#include <vector>

#include "compiler/ir/constants.h"
#include "compiler/ir/input_use.h"
#include "compiler/ops/elementwise.h"
#include "compiler/ops/functions.h"
#include "compiler/ops/indices.h"
#include "compiler/ops/slice.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "format/write.h"
#include "kernels/gather/bags_generated.h"

namespace ingot {
namespace {

// Returns valid offsets for the self-test to use as `input`. The bags get about equal sizes, except
// that the second is empty. If there is one more offset than bags, it is the end of the indices.
Tensor even_offsets(const Node& bags, Value input) {
  const std::int64_t indices = bags.inputs[1]->count();
  const bool has_end = bags.inputs[2]->count() > bags.shape()[0];
  const std::int64_t parts = std::max<std::int64_t>(input->count() - (has_end ? 1 : 0), 1);
  std::vector<double> offsets;
  for (std::int64_t i = 0; i < input->count(); ++i) {
    const std::int64_t offset = i * indices / parts;
    offsets.push_back(static_cast<double>(offset));
  }
  if (parts > 2) offsets[2] = offsets[1];
  return Tensor::from_numbers(input->element(), input->shape(), offsets);
}

}  // namespace

Value gather_bags(Value table, Value indices, Value offsets, Value weights, std::int64_t count,
                  const op::Bags& bags) {
  indices = as_indices(indices);
  offsets = as_indices(offsets);
  if (indices->element() != offsets->element()) {
    indices = cast(indices, Type::kInt64);
    offsets = cast(offsets, Type::kInt64);
  }
  require_kernel_for<fb::Bags>({{table->element(), indices->element()}, Type::kFloat32});
  require(
      table->rank() == 2 && table->count() != 0 && indices->rank() == 1 && offsets->rank() == 1 &&
          (offsets->count() == count || offsets->count() == count + 1) &&
          (weights == nullptr || weights->count() == indices->count()),
      "the table {}, the indices {} and the offsets {} do not make {} bags",
      to_string(table->shape()), to_string(indices->shape()), to_string(offsets->shape()), count);
  const Shape shape{count, table->shape()[1]};
  if (indices->count() == 0)
    return broadcast_to(scalar(*table->graph, Type::kFloat32, bags.empty), shape);
  Values inputs{table, indices, offsets};
  if (weights != nullptr) inputs.push_back(cast(weights, Type::kFloat32));
  return table->graph->add(bags, std::move(inputs), {Type::kFloat32, shape});
}

Attributes op::Bags::attributes() const { return {function}; }

bool op::Bags::has_valid_type(const Node& node) const {
  return node.rank() == 2 &&
         node.has_type(Type::kFloat32, {node.shape()[0], node.inputs[0]->shape().at(1)});
}

void op::Bags::lower(Lowering& to, const Node& node) const {
  const Value table = node.inputs[0];
  const Value indices = node.inputs[1];
  const fb::BagsT params{.rows = narrow(table->shape()[0]),
                         .width = narrow(table->shape()[1]),
                         .count = narrow(indices->count()),
                         .bags = narrow(node.shape()[0]),
                         .mode = function == fn::kSum    ? fb::BagMode::Sum
                                 : function == fn::kMean ? fb::BagMode::Mean
                                                         : fb::BagMode::Max,
                         .has_end = node.inputs[2]->count() > node.shape()[0],
                         .has_weights = node.inputs.size() > 3,
                         .has_padding = padding_index.has_value(),
                         .padding_index = padding_index.value_or(0),
                         .empty = empty};
  Step& step = to.add_step(node, kernel_for<fb::Bags>(node), serialize_params(params),
                           to.inputs_of(node), Precision::kRounds);
  takes_indices(step, params.rows);
}

bool op::Bags::note_use(const Node& node, std::size_t input, InputUse& use) const {
  if (input == 1) use.add_table(node.inputs[0], 0, 1);
  if (input == 2 && element_bytes(use.input->element()) >= 4)
    use.values = even_offsets(node, use.input);
  return false;
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Bags& p) {
  constexpr std::array kOperations{0, 1, 4};  // The values.glsl code for each `fb::BagMode`.
  return each_result(request, "bags",
                     {{"kType", request.type_of_input()},
                      {"kOperation", kOperations.at(static_cast<std::size_t>(p.mode()))},
                      {"kRows", p.rows()},
                      {"kWidth", p.width()},
                      {"kCount", p.count()},
                      {"kOffsetCount", request.footprint.inputs[2].elements.value()},
                      {"kIndicesAreInt64", request.takes(Type::kInt64, 1)},
                      {"kHasWeights", p.has_weights()},
                      {"kHasPadding", p.has_padding()},
                      {"kPaddingLow", p.padding_index()},
                      {"kPaddingHigh", p.padding_index() >> 32},
                      {"kEmpty", p.empty()}},
                     loop_of(p.count()));
}

}  // namespace ingot::spirv
