// Creates the buffers, constants, scratch and steps that operations ask for while they are lowered.
#include "compiler/program/lowering.h"

#include "base/expect.h"
#include "base/rounding.h"
#include "compiler/ir/view.h"
#include "host/error.h"
#include "kernels/catalog/catalog.h"

namespace ingot {

void Lowering::lower(const Node& node) {
  const std::size_t first = program_.steps.size();
  // A constant needs no work here. It gets a buffer later, and only if a step reads it unpacked.
  if (node.is<op::Input>()) {
    access(&node);
  } else if (node.is<op::View>()) {
    set_access(&node, access(node.inputs[0]));
  } else if (!node.is_constant()) {
    node.op->lower(*this, node);
  }
  if (first == program_.steps.size()) return;
  const Source* source = node.graph->source_of(&node);
  const auto result = std::make_shared<const StepResult>(
      StepResult{node.type, source != nullptr ? std::optional(*source) : std::nullopt});
  const Access whole = access(&node);
  for (Step& step : std::span(program_.steps).subspan(first)) {
    if (step.output.buffer != whole.buffer) continue;
    step.result = result;
    step.result_offset = step.output.offset - whole.offset;
  }
}

Access Lowering::access(Value value) {
  if (!accesses_.contains(value))
    set_access(value, program_.add_buffer({value->element(), value->type.bytes(), value->data}));
  return accesses_.at(value);
}

Operands Lowering::inputs_of(const Node& node) {
  Operands inputs;
  for (const Value input : node.inputs) inputs.emplace_back(access(input));
  return inputs;
}

Access Lowering::add_constant(Type type, Bytes bytes) {
  const std::size_t size = bytes.size();
  return program_.add_buffer({type, size, std::make_shared<const Bytes>(std::move(bytes))});
}

Access Lowering::shared_constant(const Tensor& tensor) {
  Shape recipe = tensor.integers();
  recipe.push_back(static_cast<std::int64_t>(tensor.type));
  return derive<Access>(nullptr, std::move(recipe),
                        [&] { return add_constant(tensor.type, tensor.bytes); });
}

Access Lowering::derive_constant(Value source, Shape recipe, const std::function<Bytes()>& make) {
  return derive<Access>(source, std::move(recipe),
                        [&] { return add_constant(source->element(), make()); });
}

void Lowering::add_scratch(Step& step, Rows* rows, std::uint32_t items,
                           const std::function<std::uint64_t(std::uint32_t)>& bytes_for) {
  if (bytes_for(items) == 0) return;
  const auto for_all = [bytes_for, threads = options_.threads](std::uint32_t count) {
    return threads == 1 ? bytes_for(count)
                        : threads * round_up<std::uint64_t>(bytes_for(count), 64);
  };
  step.scratch = program_.add_buffer({Type::kUint8, for_all(items)});
  if (rows == nullptr) return;
  rows->scratch_bytes = [for_all, each = items / rows->count()](std::uint32_t count) {
    return for_all(count * each);
  };
}

Step& Lowering::add_step(const Node& node, const Kernel& kernel, Bytes params, Operands inputs,
                         Precision precision, std::optional<Access> output) {
  while (!inputs.back()) inputs.pop_back();
  Step step{.name = node.name,
            .kernel = &kernel,
            .params = std::move(params),
            .inputs = std::move(inputs),
            .output = output ? *output : access(&node),
            .precision = node.element() == Type::kFloat32 ? precision : Precision::kMoves};
  require(kernel.measure(step.params, step.footprint),
          "its operands are beyond the limits of the {} kernel", entry_of(kernel).family);
  return program_.steps.emplace_back(std::move(step));
}

std::shared_ptr<const Edges> edges_at(std::span<const double> values, std::size_t inputs) {
  constexpr std::size_t kMostValues = 12;
  const std::size_t count = std::min(values.size(), kMostValues);
  Edges edges{.inputs = inputs};
  for (std::size_t i = 0; i < count; ++i)
    edges.values.push_back(values[i * (values.size() - 1) / std::max<std::size_t>(count - 1, 1)]);
  return std::make_shared<const Edges>(std::move(edges));
}

}  // namespace ingot
