// The builder and the lowering of custom operators.
#include "compiler/ops/custom.h"

#include <ingot/kernels.h>
#include <ingot/operator_kernel.h>

#include "compiler/program/lowering.h"
#include "host/custom_kernels.h"
#include "kernels/copy/copy_generated.h"

namespace ingot {
namespace {

custom::Sizes stated_sizes(const std::vector<TensorType>& types) {
  custom::Sizes sizes;
  for (std::size_t i = 0; i < types.size(); ++i) {
    require(types[i].count() != 0, "it has an empty operand, of shape {}",
            to_string(types[i].shape));
    sizes.elements.at(i) = narrow(types[i].count());
    sizes.element_bytes.at(i) = static_cast<std::uint8_t>(element_bytes(types[i].element));
  }
  return sizes;
}

void check_stated_sizes(std::string_view side, const custom::Sizes& stated,
                        std::span<const ingot_extent, kMaxInputs> measured) {
  for (std::size_t i = 0; i < kMaxInputs; ++i) {
    require(measured[i].elements == stated.elements.at(i) &&
                measured[i].element_bytes == stated.element_bytes.at(i),
            "its C code gives {}[{}] {} elements of {} bytes, and its description {} of {}", side,
            i, measured[i].elements, measured[i].element_bytes, stated.elements.at(i),
            stated.element_bytes.at(i));
  }
}

// Makes the checks of `custom::measure` with errors that name the cause. Returns the work.
std::uint64_t measure_with(const ingot_operator& code, const custom::Statement& stated,
                           const Bytes& own_params) {
  require(code.params_bytes == own_params.size(),
          "its struct of parameters has {} bytes in its C code, and {} in its description",
          code.params_bytes, own_params.size());
  ingot_footprint measured{};
  require(code.measure(own_params.data(), &measured), "its C code refuses its parameters");
  check_stated_sizes("inputs", stated.inputs, measured.inputs);
  check_stated_sizes("outputs", stated.outputs, measured.outputs);
  return measured.work;
}

TensorType type_of_joined(const std::vector<TensorType>& outputs, const custom::Sizes& sizes) {
  if (outputs.size() == 1) return outputs[0];
  const Type first = outputs[0].element;
  const bool is_mixed =
      std::ranges::count(outputs, first, &TensorType::element) != std::ssize(outputs);
  const Type element = is_mixed ? Type::kUint8 : first;
  return {element, {static_cast<std::int64_t>(sizes.joined().bytes() / element_bytes(element))}};
}

}  // namespace

Values call_custom(std::string_view name, const ingot_operator* code, const Bytes& own_params,
                   const Values& inputs, const std::vector<TensorType>& outputs) {
  std::vector<TensorType> input_types;
  for (const Value input : inputs) input_types.push_back(input->type);
  custom::Statement stated{stated_sizes(input_types), stated_sizes(outputs)};
  stated.work = stated.least_work();
  if (code != nullptr) stated.work = std::max(stated.work, measure_with(*code, stated, own_params));
  Bytes params = to_bytes(std::span(&stated, 1));
  params.insert(params.end(), own_params.begin(), own_params.end());

  Graph& graph = *inputs[0]->graph;
  const Value joined = graph.add(op::Custom{&custom_kernel(name, code), std::move(params)}, inputs,
                                 type_of_joined(outputs, stated.outputs));
  if (outputs.size() == 1) return {joined};
  Values results;
  for (std::size_t i = 0; i < outputs.size(); ++i)
    results.push_back(graph.add(op::CustomOutput{stated.outputs.offset(i)}, {joined}, outputs[i]));
  return results;
}

Attributes op::Custom::attributes() const { return {{custom_operator_of(kernel->name), true}}; }

bool op::Custom::has_valid_type(const Node& node) const {
  const custom::Statement& stated = custom::Statement::at(params.data());
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i]->type.bytes() != stated.inputs.bytes(i)) return false;
  }
  return node.type.bytes() == stated.outputs.joined().bytes();
}

void op::Custom::lower(Lowering& to, const Node& node) const {
  to.add_step(node, *kernel, params, to.inputs_of(node), Precision::kRounds);
}

bool op::Custom::is_worth_folding(const Node& /*node*/) const { return !is_stand_in(*kernel); }

Attributes op::CustomOutput::attributes() const { return {{"offset", offset}}; }

bool op::CustomOutput::has_valid_type(const Node& node) const {
  return offset + node.type.bytes() <= node.inputs[0]->type.bytes();
}

void op::CustomOutput::lower(Lowering& to, const Node& node) const {
  const Access joined = to.access(node.inputs[0]);
  fb::CopyT params{.axes = {{narrow(node.count()), 1, 1, 0}},
                   .element_bytes = static_cast<std::uint8_t>(element_bytes(node.element()))};
  // The memory planner turns a copy along one axis into a view. The self-test takes a tensor's type
  // from its buffer, so an output of another type gets a second axis, and keeps its own buffer.
  if (node.element() != node.inputs[0]->element())
    params.axes.insert(params.axes.begin(), {1, 0, 0, 0});
  to.add_step(node, kernels::copy, serialize_params(params),
              {Access{joined.buffer, joined.offset + offset, node.type.bytes()}},
              Precision::kMoves);
}

}  // namespace ingot
