// Implements `Call`, which gives an operator's import function checked access to a node's inputs
// and attributes, and merges the tables of operators into one map.
#include <cmath>

#include <algorithm>
#include "compiler/import/onnx/operators.h"
#include "compiler/import/onnx/versions.h"

namespace ingot::onnx {

Value Call::operator[](std::size_t index) const {
  require(optional(index) != nullptr, "it lacks input {}", index);
  return inputs_[index];
}

Values Call::inputs() const {
  Values all{(*this)[0]};
  for (std::size_t i = 1; i < inputs_.size(); ++i) all.push_back((*this)[i]);
  return all;
}

Tensor Call::constant(std::size_t index) const {
  const Value input = (*this)[index];
  if (!input->is_constant()) {
    fail("its input '{}' must be known at compile time; {}", node_.inputs[index],
         advise_pinning(input));
  }
  return input->tensor();
}

double Call::number(std::size_t index) const {
  const std::vector<double> numbers = constant(index).numbers();
  require(numbers.size() == 1, "its input '{}' must be one number", node_.inputs[index]);
  return numbers[0];
}

std::int64_t Call::whole_number(std::size_t index) const {
  const double value = number(index);
  require(std::abs(value) <= 0x1p53, "its input '{}' is out of range", node_.inputs[index]);
  return static_cast<std::int64_t>(value);
}

std::optional<Shape> Call::list(std::string_view name, std::size_t index) {
  return optional(index) != nullptr ? constant(index).integers() : find<Shape>(name);
}

Shape Call::required_list(std::string_view name, std::size_t index) {
  if (std::optional<Shape> found = list(name, index)) return *std::move(found);
  fail("it lacks '{}'", name);
}

const Attribute* Call::take(std::string_view name) {
  const auto found = node_.attributes.find(name);
  if (found == node_.attributes.end()) return nullptr;
  if (const auto* unreadable = std::get_if<Unreadable>(&found->second))
    fail("its attribute '{}': {}", name, unreadable->reason);
  taken_.emplace(name);
  return &found->second;
}

void Call::check_all_attributes_taken() const {
  for (const auto& attribute : node_.attributes) {
    require(taken_.contains(attribute.first), "its attribute '{}' is not supported",
            attribute.first);
  }
}

Sizes Call::sizes(std::size_t index, bool may_be_data) const {
  if (std::optional<Sizes> known = find_sizes((*this)[index])) return *std::move(known);
  if (!may_be_data || !graph_.control().policy.is_allowed) constant(index);
  return sizes_from((*this)[index]);
}

Sizes Call::size_list(std::string_view name, std::size_t index, bool may_be_data) {
  if (optional(index) != nullptr) return sizes(index, may_be_data);
  const Shape numbers = required_list(name, index);
  return {numbers.begin(), numbers.end()};
}

Values Call::run(const Subgraph& subgraph, const Values& arguments, const Repeating* repeat) {
  Values results = repeat != nullptr ? context_.run_inside(*repeat, node_, subgraph, arguments)
                                     : context_.run(subgraph, arguments);
  require(std::ranges::count(results, nullptr) == 0, "it needs a node that is not supported");
  graph_.set_name(node_.name);
  return results;
}

Values Call::as(std::string_view op, Values inputs) {
  const NodeDefinition plain{.op = std::string(op),
                             .opset = kNewestOpset,
                             .name = node_.name,
                             .inputs = std::vector(inputs.size(), node_.name),
                             .outputs = {node_.name},
                             .attributes = node_.attributes};
  Call inner(plain, std::move(inputs), graph_, context_);
  Values results = all_operators().at(op).import(inner).values;
  taken_.merge(inner.taken_);
  return results;
}

const std::map<std::string_view, Operator>& all_operators() {
  static const auto kByName = [] {
    std::map<std::string_view, Operator> by_name;
    for (const auto table :
         {elementwise_operators(), shape_operators(),           algebra_operators(),
          einsum_operators(),      normalization_operators(),   image_operators(),
          resize_operators(),      quantized_operators(),       integer_operators(),
          indexing_operators(),    patch_operators(),           table_operators(),
          attention_operators(),   recurrent_operators(),       control_operators(),
          ml_operators(),          linear_operators(),          tree_operators(),
          sequence_operators(),    sampling_operators(),        packing_operators(),
          fused_operators(),       fused_attention_operators(), nbits_operators(),
          detection_operators(),   fourier_operators()}) {
      for (const Operator& entry : table) by_name.emplace(entry.name, entry);
    }
    return by_name;
  }();
  return kByName;
}

}  // namespace ingot::onnx
